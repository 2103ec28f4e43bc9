// The only code that is linked to simavr. It is built on the user's machine, and shows
// `src/ffi/avr/cpu.rs` where the processor keeps its state.
#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>
#include <string.h>

struct Cpu {
    avr_t* avr;
    // Runs instructions until `budget` cycles are spent, and at least one. Gives the next one's address.
    uint32_t (*run)(avr_t*);
    uint32_t* pc;
    uint64_t* cycles;
    uint64_t* budget;
    uint8_t* ram;
    uint8_t* flash;
};

// An ATmega328P with all the memory that it can address, and no peripherals. Gives 0 if it fails.
extern "C" int psc_open(Cpu* cpu, uint32_t ramSize, uint32_t flashSize) {
    avr_t* avr = avr_make_mcu_by_name("atmega328p");
    if (!avr) return 0;
    avr->ramend = ramSize - 1;
    avr->flashend = flashSize - 1;
    if (avr_init(avr)) return 0;
    avr->log = LOG_NONE;
    memset(avr->io, 0, sizeof avr->io);
    *cpu = {avr, avr_run_one, &avr->pc, &avr->cycle, &avr->run_cycle_count, avr->data, avr->flash};
    return 1;
}

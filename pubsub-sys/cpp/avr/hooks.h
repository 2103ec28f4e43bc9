// The functions that the simulator serves. It stops at each one's address, takes the arguments from
// the registers, and puts the result there: see `src/ffi/avr/trap.rs`.
#pragma once

#include <stddef.h>
#include <stdint.h>

extern "C" {
int psc_connect(uint8_t transport, const char* host, uint16_t port);
size_t psc_write(uint8_t transport, const uint8_t* bytes, size_t size);
size_t psc_write_byte(uint8_t transport, uint8_t value);
int psc_available(uint8_t transport);
int psc_read(uint8_t transport);
int psc_read_block(uint8_t transport, uint8_t* bytes, size_t size);
int psc_peek(uint8_t transport);
void psc_flush(uint8_t transport);
void psc_stop(uint8_t transport);
uint8_t psc_connected(uint8_t transport);
size_t psc_stream_write(const uint8_t* bytes, size_t size);
void psc_message(const char* topic, const uint8_t* payload, uint32_t length);
void psc_second_message();
// Hands control to the host.
void psc_pause();
}

// Gives each name an address of its own, at which the simulator does the work.
#define PSC_SERVED(names)                           \
    asm(".pushsection .text.psc_served, \"ax\"\n" \
        ".irp name, " names "\n"                    \
        ".global \\name\n"                          \
        "\\name: ret\n"                             \
        ".endr\n"                                   \
        ".popsection")

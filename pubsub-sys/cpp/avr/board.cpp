// The sketch that the cases run in. Once it has booted, the host calls the entries of `api.cpp`.
#include "abi.h"
#include "transport.h"

// The simulator reports these as faults, in the words of their names.
PSC_SERVED("__ubsan_handle_add_overflow_abort, __ubsan_handle_sub_overflow_abort, __ubsan_handle_mul_overflow_abort, "
           "__ubsan_handle_negate_overflow_abort, __ubsan_handle_divrem_overflow_abort, "
           "__ubsan_handle_shift_out_of_bounds_abort, __ubsan_handle_out_of_bounds_abort, "
           "__ubsan_handle_load_invalid_value_abort, __ubsan_handle_vla_bound_not_positive_abort, "
           "__ubsan_handle_missing_return, __ubsan_handle_builtin_unreachable");

// Pointers reach only the first 64 KiB of flash, so the code moves above that and leaves it to the
// cases' arguments. The start-up code could not copy `.data` from up there: the simulator does.
asm(".pushsection .init0, \"ax\"\n"
    "jmp psc_flash_end\n"
    ".global psc_flash_start, psc_flash_end, __do_copy_data\n"
    "psc_flash_start: .skip 0x10000\n"
    "psc_flash_end:\n"
    "__do_copy_data:\n"
    ".popsection");

namespace psc {

const Hooks* hooks;

namespace {

class Sink final : public Stream {
public:
    size_t write(uint8_t value) override { return psc_stream_write(&value, 1); }
    size_t write(const uint8_t* bytes, size_t size) override { return psc_stream_write(bytes, size); }
    int available() override { return 0; }
    int read() override { return -1; }
    int peek() override { return -1; }
};

Transport transports[] = {Transport(0), Transport(1), Transport(2)};
Sink sink;

}  // namespace

Client& transport(uint8_t index) { return transports[index]; }
Stream& stream() { return sink; }

}  // namespace psc

int main() {
    // `api.cpp` uses only these two.
    static psc::Hooks callbacks;
    callbacks.message = [](const char* topic, const uint8_t* payload, uint64_t length) {
        psc_message(topic, payload, length);
    };
    callbacks.secondMessage = psc_second_message;
    psc::hooks = &callbacks;
    psc_pause();
}

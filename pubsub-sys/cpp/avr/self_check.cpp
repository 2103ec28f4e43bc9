// A workout for the real core and avr-libc, in which the simulator's checks must find no fault.
#include <Arduino.h>
#include <IPAddress.h>

#include "abi.h"

namespace {

class Page final : public Print {
public:
    size_t write(uint8_t letter) override { return text.concat(static_cast<char>(letter)); }

    String text;
};

}  // namespace

extern "C" int64_t psc_exercise_shim(const psc::Args&) {
    Page page;
    page.print(F("flash "));
    page.print(-2147483647L);
    page.print(1.5, 3);
    page.print(IPAddress(255, 0, 10, 255));
    char formatted[24];
    volatile uint64_t wide = 1ULL << 40;
    snprintf_P(formatted, sizeof formatted, PSTR("%s %S %lu"), "ram", PSTR("flash"), uint32_t(wide / 1000));
    char* copy = strdup(formatted);
    const bool isCopied = strcmp_P(copy, PSTR("ram flash 1099511627")) == 0;
    free(copy);
    return !isCopied + (page.text != "flash -21474836471.500255.0.10.255");
}

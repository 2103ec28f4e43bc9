// A workout for the shim.
#include <Arduino.h>

#include "abi.h"

namespace {

class Page final : public Print {
public:
    size_t write(uint8_t letter) override { return text.concat(static_cast<char>(letter)); }
    using Print::write;

    String text;
};

template <class... Values>
String printed(Values... values) {
    Page page;
    page.print(values...);
    return page.text;
}

int failures(bool holds, const char* check) {
    if (!holds) fprintf(stderr, "the shim fails: %s\n", check);
    return !holds;
}

#define CHECK(...) failed += failures(__VA_ARGS__, #__VA_ARGS__)

int checkStrings() {
    int failed = 0;
    const char* null = nullptr;
    CHECK(String(null) == "" && String() == null);
    CHECK(String(LONG_MIN) == (sizeof(long) == 8 ? "-9223372036854775808" : "-2147483648"));
    CHECK(String(ULONG_MAX, 2).length() == 8 * sizeof(long));
    CHECK(String(-1, 16) == "ffffffff" && String(-1e308, 255).length() == 566);
    String text = F(" a/b\t");
    text.trim();
    text.concat(text.c_str(), text.length());
    CHECK("<" + text + '>' + 1 == "<a/ba/b>1");
    CHECK(text.indexOf('/', 2) == 4 && text.indexOf("b", 99) == -1 && text.lastIndexOf('a') == 3);
    CHECK(text.substring(99, 4) == "/b" && text.substring(6) == "" && text[99] == 0);
    CHECK(text.startsWith("a/") && text.endsWith("") && !text.endsWith("longer than it"));
    text.replace("/", "//");
    text.remove(5, 99);
    text.toUpperCase();
    char cut[4];
    text.toCharArray(cut, sizeof cut);
    CHECK(text == "A//BA" && text.equalsIgnoreCase("a//ba") && strcmp(cut, "A//") == 0);
    CHECK(!text.reserve(UINT_MAX) && text == "A//BA");
    text = String();
    text.trim();
    CHECK(text.isEmpty() && text.toInt() == 0);
    return failed;
}

int checkPrinting() {
    int failed = 0;
    CHECK(printed(static_cast<const char*>(nullptr)) == "");
    CHECK(printed(INT_MIN) == "-2147483648" && printed(255, HEX) == "FF" && printed(0, BIN) == "0");
    CHECK(printed(7, 1) == "7" && printed(1.5, 3) == "1.500" && printed('x') == "x");
    Page page;
    CHECK(page.println(byte(200)) == 5 && page.text == "200\r\n");
    CHECK(page.printf("%300d", 1) == 300);
    CHECK(page.write(0) == 1 && page.text.length() == 306);
    return failed;
}

int checkAddresses() {
    int failed = 0;
    IPAddress address;
    CHECK(!address.isSet() && address.fromString("255.0.10.255") && address == IPAddress(255, 0, 10, 255));
    CHECK(!address.fromString("") && !address.fromString("1.2.3") && !address.fromString("1.2.3.256"));
    CHECK(!address.fromString("1.2.3.4.") && !address.fromString("1..2.3"));
    CHECK(printed(IPAddress(uint32_t(address))) == "255.0.10.255");
    return failed;
}

int checkCore() {
    int failed = 0;
    static const char text[] PROGMEM = "flash";
    char copy[sizeof text];
    memcpy_P(copy, text, sizeof text);
    CHECK(strcmp_P(copy, text) == 0 && pgm_read_byte_near(text + 5) == 0);
    CHECK(strlen_P(PSTR("")) == 0 && strnlen_P(text, 2) == 2);
    auto* copier = &memcpy_P;
    CHECK(copier(copy, text + 1, 5) == copy && strcmp(copy, "lash") == 0);
    CHECK(word(1, 2) == 0x0102 && word(7) == 7);
    CHECK(min(300, byte(7)) == 7 && max(1UL, 2) == 2 && random(5, 6) == 5 && random(0) == 0);
    return failed;
}

}  // namespace

extern "C" {

int64_t psc_exercise_shim(const psc::Args&) {
    return checkStrings() + checkPrinting() + checkAddresses() + checkCore();
}
}

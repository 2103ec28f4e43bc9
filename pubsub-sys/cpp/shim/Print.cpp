// Nothing here allocates, so printing neither counts against the library's heap nor fails with it.
#include "Arduino.h"

namespace {

size_t printDigits(Print& out, char* digits) {
    for (char* digit = digits; *digit; digit++) *digit = toupper(*digit);
    return out.write(digits);
}

}  // namespace

Print::~Print() = default;

size_t Print::write(const uint8_t* bytes, size_t size) {
    size_t count = 0;
    while (count < size && write(bytes[count])) count++;
    return count;
}

size_t Print::write(const char* text) { return text ? write(text, strlen(text)) : 0; }
size_t Print::write(const char* text, size_t size) { return write(reinterpret_cast<const uint8_t*>(text), size); }
int Print::availableForWrite() { return 0; }
void Print::flush() {}

size_t Print::print(const __FlashStringHelper* text) { return write(PSC_FLASH(char, text)); }
size_t Print::print(const String& text) { return write(text.c_str(), text.length()); }
size_t Print::print(const char* text) { return write(text); }
size_t Print::print(char letter) { return write(static_cast<uint8_t>(letter)); }
size_t Print::print(const Printable& value) { return value.printTo(*this); }
size_t Print::print(unsigned int value, int base) { return print(static_cast<unsigned long>(value), base); }
size_t Print::print(long long value, int base) { return print(static_cast<long>(value), base); }
size_t Print::print(unsigned long long value, int base) { return print(static_cast<unsigned long>(value), base); }
size_t Print::print(double value, int decimals) { return printf("%.*f", decimals, value); }
size_t Print::println() { return write("\r\n"); }

size_t Print::print(int value, int base) {
    return base == DEC ? print(static_cast<long>(value)) : print(static_cast<unsigned int>(value), base);
}

size_t Print::print(long value, int base) {
    char digits[66];
    return printDigits(*this, ltoa(value, digits, base));
}

size_t Print::print(unsigned long value, int base) {
    char digits[66];
    return printDigits(*this, ultoa(value, digits, base));
}

size_t Print::printf(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);
    if (size < 0) return 0;
    char* text = static_cast<char*>(__builtin_alloca(size + 1UL));
    va_start(arguments, format);
    vsnprintf(text, size + 1UL, format, arguments);
    va_end(arguments);
    return write(text, size);
}

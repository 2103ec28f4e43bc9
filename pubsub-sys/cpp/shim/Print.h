#pragma once

#include <stddef.h>
#include <stdint.h>

#include "Printable.h"
#include "WString.h"

#define DEC 10
#define HEX 16
#define OCT 8
#define BIN 2

template <class>
struct PscOnlyInt {};
template <>
struct PscOnlyInt<int> {
    using Size = size_t;
};

class Print {
public:
    virtual ~Print();

    virtual size_t write(uint8_t value) = 0;
    // Byte by byte, up to the first that fails.
    virtual size_t write(const uint8_t* bytes, size_t size);
    size_t write(const char* text);
    size_t write(const char* text, size_t size);
    // Keeps write(0) from being ambiguous. A plain overload would make other numbers so.
    template <class Int>
    typename PscOnlyInt<Int>::Size write(Int value) {
        return write(static_cast<uint8_t>(value));
    }
    virtual int availableForWrite();
    virtual void flush();

    int getWriteError() { return writeError_; }
    void clearWriteError() { writeError_ = 0; }

    size_t print(const __FlashStringHelper* text);
    size_t print(const String& text);
    size_t print(const char* text);
    size_t print(char letter);
    size_t print(int value, int base = DEC);
    size_t print(unsigned int value, int base = DEC);
    size_t print(long value, int base = DEC);
    size_t print(unsigned long value, int base = DEC);
    size_t print(long long value, int base = DEC);
    size_t print(unsigned long long value, int base = DEC);
    size_t print(double value, int decimals = 2);
    size_t print(const Printable& value);
    size_t printf(const char* format, ...);

    size_t println();
    template <class Value, class... Format>
    size_t println(const Value& value, Format... format) {
        size_t written = print(value, format...);
        return written + println();
    }

protected:
    void setWriteError(int error = 1) { writeError_ = error; }

private:
    int writeError_ = 0;
};

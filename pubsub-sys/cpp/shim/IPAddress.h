#pragma once

#include <stdint.h>

#include "Printable.h"
#include "WString.h"

class IPAddress : public Printable {
public:
    IPAddress();
    IPAddress(uint8_t first, uint8_t second, uint8_t third, uint8_t fourth);
    // The octets in memory order.
    IPAddress(uint32_t address);
    IPAddress(const uint8_t* octets);
    // Keeps IPAddress(0) from being ambiguous.
    IPAddress(int address) : IPAddress(static_cast<uint32_t>(address)) {}

    bool fromString(const char* text);
    bool fromString(const String& text) { return fromString(text.c_str()); }
    String toString() const;
    size_t printTo(Print& out) const override;

    operator uint32_t() const;
    bool isSet() const { return uint32_t(*this) != 0; }
    uint8_t operator[](int index) const { return octets_[index]; }
    uint8_t& operator[](int index) { return octets_[index]; }

private:
    uint8_t octets_[4];
};

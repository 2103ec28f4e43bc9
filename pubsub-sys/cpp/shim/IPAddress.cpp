#include "Arduino.h"

IPAddress::IPAddress() : octets_{} {}

IPAddress::IPAddress(uint8_t first, uint8_t second, uint8_t third, uint8_t fourth)
    : octets_{first, second, third, fourth} {}

IPAddress::IPAddress(uint32_t address) { memcpy(octets_, &address, sizeof octets_); }

IPAddress::IPAddress(const uint8_t* octets) { memcpy(octets_, octets, sizeof octets_); }

IPAddress::operator uint32_t() const {
    uint32_t address;
    memcpy(&address, octets_, sizeof octets_);
    return address;
}

bool IPAddress::fromString(const char* text) {
    uint8_t octets[4];
    for (int index = 0; index < 4; index++) {
        if (*text < '0' || *text > '9') return false;
        char* end;
        unsigned long octet = strtoul(text, &end, 10);
        if (octet > 255 || *end != (index < 3 ? '.' : 0)) return false;
        octets[index] = octet;
        text = end + 1;
    }
    *this = octets;
    return true;
}

String IPAddress::toString() const {
    char text[16];
    snprintf(text, sizeof text, "%u.%u.%u.%u", octets_[0], octets_[1], octets_[2], octets_[3]);
    return text;
}

size_t IPAddress::printTo(Print& out) const { return out.print(toString()); }

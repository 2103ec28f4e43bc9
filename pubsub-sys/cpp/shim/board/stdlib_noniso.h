// What the C libraries of boards have beyond the standard.
#pragma once

#include <Arduino.h>

static inline char* dtostrf(double value, signed char width, unsigned char decimals, char* text) {
    char digits[600];  // 309 digits, then up to 255 decimals
    snprintf(digits, sizeof digits, "%*.*f", width, decimals, value);
    return strcpy(text, digits);
}

#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 38
static inline size_t strlcpy(char* to, const char* from, size_t size) {
    size_t length = strlen(from);
    if (size) {
        size_t kept = length < size ? length : size - 1;
        memcpy(to, from, kept);
        to[kept] = 0;
    }
    return length;
}

static inline size_t strlcat(char* to, const char* from, size_t size) {
    size_t used = strnlen(to, size);
    return used + strlcpy(to + used, from, size - used);
}
#endif

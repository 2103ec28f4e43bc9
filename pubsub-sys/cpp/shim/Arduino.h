// The part of the Arduino core that PubSubClient's forks reach for. C files may include it too.
#pragma once

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pgmspace.h"

typedef bool boolean;
typedef uint8_t byte;
#ifdef ARDUINO_ARCH_ESP32
#include "board/esp_arduino_version.h"
#include "board/esp_idf_version.h"
typedef unsigned int word;
#else
typedef uint16_t word;
#endif
#ifdef ARDUINO_ARCH_ESP8266
#include "board/core_version.h"
#endif

#define LOW 0
#define HIGH 1

#define lowByte(value) ((uint8_t)((value) & 0xFF))
#define highByte(value) ((uint8_t)((value) >> 8))
#define bit(index) (1UL << (index))
#define bitRead(value, index) (((value) >> (index)) & 1)
#define bitSet(value, index) ((value) |= bit(index))
#define bitClear(value, index) ((value) &= ~bit(index))
#define bitWrite(value, index, on) ((on) ? bitSet(value, index) : bitClear(value, index))
#define constrain(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

// Where a board keeps a function means nothing on a host.
#define IRAM_ATTR
#define ICACHE_RAM_ATTR
#define ICACHE_FLASH_ATTR

#ifdef __cplusplus
extern "C" {
#endif

unsigned long millis(void);
unsigned long micros(void);
void delay(unsigned long milliseconds);
void delayMicroseconds(unsigned int microseconds);
void yield(void);
void optimistic_yield(uint32_t interval);

char* itoa(int value, char* text, int base);
char* ltoa(long value, char* text, int base);
char* utoa(unsigned int value, char* text, int base);
char* ultoa(unsigned long value, char* text, int base);

#ifdef __cplusplus
}

#include "IPAddress.h"
#include "Print.h"
#include "Stream.h"
#include "WString.h"

inline uint16_t makeWord(uint16_t value) { return value; }
inline uint16_t makeWord(byte high, byte low) { return high << 8 | low; }
#define word(...) makeWord(__VA_ARGS__)

// The same sequence for every client, so that a run can be repeated; the seed is ignored.
long random(long limit);
long random(long low, long limit);
void randomSeed(unsigned long seed);

// Templates, since macros would break the standard headers. Where std's are in scope, they win.
template <class First, class Second>
constexpr auto min(const First& a, const Second& b) {
    using Common = decltype(true ? First() : Second());
    return Common(b) < Common(a) ? Common(b) : Common(a);
}

template <class First, class Second>
constexpr auto max(const First& a, const Second& b) {
    using Common = decltype(true ? First() : Second());
    return Common(a) < Common(b) ? Common(b) : Common(a);
}

// Writes to stderr, and never has input.
class HardwareSerial : public Stream {
public:
    void begin(unsigned long) {}
    int available() override;
    int read() override;
    int peek() override;
    size_t write(uint8_t value) override;
    size_t write(const uint8_t* bytes, size_t size) override;
    using Print::write;
    explicit operator bool() const { return true; }
};

extern HardwareSerial Serial;
#endif

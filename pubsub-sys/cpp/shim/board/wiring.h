// The rest of the Arduino core: arithmetic, and pins that are wired to nothing.
#pragma once

#include <Arduino.h>

#define sq(value) ((value) * (value))
#define _min(a, b) ((a) < (b) ? (a) : (b))
#define _max(a, b) ((a) > (b) ? (a) : (b))
#define _BV(index) (1 << (index))

static inline long map(long value, long fromLow, long fromHigh, long toLow, long toHigh) {
    return (value - fromLow) * (toHigh - toLow) / (fromHigh - fromLow) + toLow;
}

#define INPUT 0
#define OUTPUT 1
#define INPUT_PULLUP 2
#define LED_BUILTIN 13

static inline void pinMode(uint8_t, uint8_t) {}
static inline void digitalWrite(uint8_t, uint8_t) {}
static inline int digitalRead(uint8_t) { return LOW; }
static inline int analogRead(uint8_t) { return 0; }
static inline void interrupts() {}
static inline void noInterrupts() {}

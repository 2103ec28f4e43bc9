// The core's functions that need no host. The clock, flash and random() are in the glue.
#include "Arduino.h"

unsigned long micros() { return millis() * 1000; }

void optimistic_yield(uint32_t) { yield(); }

long random(long low, long limit) { return low < limit ? low + random(limit - low) : low; }

void randomSeed(unsigned long) {}

char* ultoa(unsigned long value, char* text, int base) {
    if (base < 2 || base > 36) base = 10;
    size_t digits = 1;
    for (unsigned long rest = value / base; rest; rest /= base) digits++;
    text[digits] = 0;
    for (; digits; value /= base) text[--digits] = "0123456789abcdefghijklmnopqrstuvwxyz"[value % base];
    return text;
}

char* ltoa(long value, char* text, int base) {
    if (value >= 0 || base != 10) return ultoa(value, text, base);
    text[0] = '-';
    ultoa(0UL - value, text + 1, base);
    return text;
}

char* utoa(unsigned int value, char* text, int base) { return ultoa(value, text, base); }

char* itoa(int value, char* text, int base) { return base == 10 ? ltoa(value, text, base) : utoa(value, text, base); }

int Stream::timedRead() {
    unsigned long start = millis();
    int value = read();
    while (value < 0 && millis() - start < _timeout) {
        yield();
        value = read();
    }
    return value;
}

size_t Stream::readBytes(uint8_t* bytes, size_t size) {
    size_t count = 0;
    for (int value; count < size && (value = timedRead()) >= 0;) bytes[count++] = value;
    return count;
}

size_t Stream::readBytes(char* text, size_t size) { return readBytes(reinterpret_cast<uint8_t*>(text), size); }

size_t Stream::readBytesUntil(char terminator, uint8_t* bytes, size_t size) {
    size_t count = 0;
    for (int value; count < size && (value = timedRead()) >= 0 && value != byte(terminator);) bytes[count++] = value;
    return count;
}

size_t Stream::readBytesUntil(char terminator, char* text, size_t size) {
    return readBytesUntil(terminator, reinterpret_cast<uint8_t*>(text), size);
}

String Stream::readString() {
    String text;
    for (char letter; readBytes(&letter, 1);) text += letter;
    return text;
}

String Stream::readStringUntil(char terminator) {
    String text;
    for (char letter; readBytesUntil(terminator, &letter, 1);) text += letter;
    return text;
}

int HardwareSerial::available() { return 0; }
int HardwareSerial::read() { return -1; }
int HardwareSerial::peek() { return -1; }
size_t HardwareSerial::write(uint8_t value) { return write(&value, 1); }
size_t HardwareSerial::write(const uint8_t* bytes, size_t size) { return fwrite(bytes, 1, size, stderr); }

HardwareSerial Serial;

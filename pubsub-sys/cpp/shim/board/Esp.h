// What the ESP8266 and ESP32 cores say about the chip. Its memory is all the library's one heap.
#pragma once

#include <Arduino.h>

class EspClass {
public:
    uint32_t getFreeHeap() { return 1UL << 20; }
    uint32_t getMaxFreeBlockSize() { return getFreeHeap(); }
    uint32_t getMaxAllocHeap() { return getFreeHeap(); }
    uint32_t getFreePsram() { return getFreeHeap(); }
    uint32_t getChipId() { return 1; }
    uint64_t getEfuseMac() { return 1; }
    // A fed watchdog runs no other task, so this is no yield.
    void wdtFeed() {}
    void wdtEnable(uint32_t = 0) {}
    void wdtDisable() {}
    [[noreturn]] void restart() {
        fputs("the library restarted the board\n", stderr);
        abort();
    }
    [[noreturn]] void reset() { restart(); }
};

inline EspClass ESP;

inline bool psramInit() { return true; }
inline bool psramFound() { return true; }
inline void* ps_malloc(size_t size) { return malloc(size); }
inline void* ps_calloc(size_t count, size_t each) { return calloc(count, each); }
inline void* ps_realloc(void* block, size_t size) { return realloc(block, size); }
inline void esp_yield() { yield(); }
inline uint32_t esp_random() { return random(LONG_MAX); }

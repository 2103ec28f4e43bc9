// The memory and the two pipes between a helper and its case. `src/ffi/helper` is the other end.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <atomic>

// From the case. A batch of them ends with one from `Answer` on, which lets the helper run.
enum class Command : uint16_t {
    Block, RamBlock, FlashBlock, Release, ReleaseFlash, Outlook,
    Answer, Invoke, Read, TextLength, Terminate, Address, Finish,
};

// To the case: the result of a command, or one of the library's hooks.
enum class Event : uint16_t {
    Result, Millis, Delay, Yield, DelayMicroseconds, Random, Connect, Write, Available, Read, ReadBlock, Peek,
    Flush, Stop, Connected, StreamWrite, Message, SecondMessage, MayAllocate, Allocated, Freed,
};

template <class Kind>
struct Record {
    Kind kind;
    uint16_t foreseen;  // the helper has gone on, with `value` for an answer
    uint32_t size;      // of the bytes that follow, which are padded to a multiple of 8
    uint64_t a, b, c;
    int64_t value;

    const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(this + 1); }
    uint64_t length() const { return sizeof *this + (uint64_t{size} + 7) / 8 * 8; }
    const Record* next() const { return reinterpret_cast<const Record*>(bytes() - sizeof *this + length()); }
};

struct Shared {
    static constexpr size_t capacity = 64 << 20;

    // The events are here and not in a pipe, so that the case sees all that came before a crash.
    std::atomic<uint32_t> logged;
    std::atomic<uint32_t> grownKib;
    std::atomic<uint32_t> hasEnded;
    std::atomic<int32_t> status;
    uint8_t commands[capacity];
    uint8_t events[capacity];
};

static_assert(sizeof(Record<Event>) == 40 && sizeof(Shared) == 16 + 2 * Shared::capacity);

struct Channel {
    Shared* shared;
    int input;
    int output;

    // Whether the case had better catch up.
    bool isFull() const { return shared->logged.load(std::memory_order_relaxed) > 64 << 10; }

    void log(const Record<Event>& event, const void* bytes) const {
        const uint32_t start = shared->logged.load(std::memory_order_relaxed);
        if (start + event.length() > Shared::capacity) {
            fputs("the library passed more than 64 MiB at once\n", stderr);
            abort();
        }
        auto* place = reinterpret_cast<Record<Event>*>(shared->events + start);
        *place = event;
        memcpy(place + 1, bytes, event.size);
        shared->logged.store(start + event.length(), std::memory_order_release);
    }

    // Wakes the case with the milliseconds of CPU time that it is to be charged.
    void wake(uint8_t milliseconds = 0) const {
        if (write(output, &milliseconds, 1) != 1) _exit(0);
    }

    const Record<Command>* awaitCommands() const {
        if (char any; read(input, &any, 1) != 1) _exit(0);
        return reinterpret_cast<const Record<Command>*>(shared->commands);
    }
};

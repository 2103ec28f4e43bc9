// One case's use of the library: its commands are carried out, and the hooks go back to it.
#pragma once

#include <dlfcn.h>

#include <type_traits>
#include <vector>

#include "abi.h"
#include "channel.h"
#include "outlook.h"

inline void* library;
inline Channel channel;

// The glue's export of this name and type.
#define GLUE(name, ...)                                                  \
    [] {                                                                 \
        static void* const found = dlsym(library, "psc_" #name);         \
        return reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(found); \
    }()

namespace session {

inline Forecast forecast;
// The case names a block by its place here plus 2^32, so that it need not wait for an address.
inline std::vector<void*> blocks;

inline void*& block(uint64_t name) {
    const auto place = static_cast<uint32_t>(name);
    if (place >= blocks.size()) blocks.resize(place + 1);
    return blocks[place];
}

template <class Type = void>
Type* pointer(uint64_t name) {
    return static_cast<Type*>(name >> 32 ? block(name) : reinterpret_cast<void*>(static_cast<uintptr_t>(name)));
}

inline uint64_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

inline int64_t invoke(const Record<Command>& command) {
    uint64_t words[13];
    memcpy(words, command.bytes(), sizeof words);
    const auto text = [&](size_t index) { return pointer<char>(words[index]); };
    psc::Args args{text(0), text(1), text(2), text(3), text(4), text(5), text(6), words[7], uint16_t(words[8]),
                   {}, uint8_t(words[10]), words[11] != 0, words[12] != 0};
    memcpy(args.octets, &words[9], sizeof args.octets);
    return GLUE(invoke, int64_t(void*, const psc::Args*))(pointer(command.a), &args);
}

inline void reply(int64_t value, const void* bytes = "", uint32_t size = 0) {
    channel.log({Event::Result, false, size, 0, 0, 0, value}, bytes);
    channel.wake();
}

inline void carryOut(const Record<Command>& command) {
    const auto newBlock = GLUE(block, void*(size_t, uint8_t));
    const uint64_t a = command.a, b = command.b;
    switch (command.kind) {
        case Command::Block: block(a) = newBlock(b, command.c); return;
        case Command::RamBlock: block(a) = memcpy(newBlock(command.size + b, 0), command.bytes(), command.size); return;
        case Command::FlashBlock:
            block(a) = GLUE(flash_block, void*(const uint8_t*, size_t, bool))(command.bytes(), command.size, b);
            return;
        case Command::Release: return GLUE(release, void(void*))(block(a));
        case Command::ReleaseFlash: return GLUE(release_flash, void(void*))(block(a));
        case Command::Outlook: return forecast.renew(command);
        case Command::Answer: return;
        case Command::Invoke: return reply(invoke(command));
        case Command::Read:
            GLUE(touch, void(const void*, size_t))(pointer(a), b);
            return reply(0, pointer(a), b);
        case Command::TextLength: return reply(GLUE(text_length, size_t(const void*))(pointer(a)));
        case Command::Terminate:
            GLUE(terminate, void(void*, uint64_t))(pointer(a), b);
            return reply(0);
        case Command::Address: return reply(address(pointer(a)));
        case Command::Finish:
            GLUE(save_coverage, void())();
            fflush(nullptr);
            return reply(0);
    }
}

// Carries out commands until one answers the hook that is waiting.
inline const Record<Command>& serve() {
    for (;;) {
        const Record<Command>* command = channel.awaitCommands();
        for (; command->kind < Command::Answer; command = command->next()) carryOut(*command);
        if (command->kind == Command::Answer) return *command;
        carryOut(*command);
    }
}

// The bytes of the last block read.
inline const uint8_t* arrived;

inline int64_t hook(Event kind, uint64_t a = 0, uint64_t b = 0, uint64_t c = 0,
                    const void* bytes = "", uint32_t size = 0) {
    Record<Event> event{kind, false, size, a, b, c, 0};
    arrived = forecast.input();
    const auto foreseen = channel.isFull() ? std::nullopt : forecast.answer(event);
    event.foreseen = foreseen.has_value();
    event.value = foreseen.value_or(0);
    channel.log(event, bytes);
    if (foreseen) return *foreseen;
    channel.wake();
    const Record<Command>& answer = serve();
    arrived = answer.bytes();
    return answer.value;
}

inline psc::Hooks hooks() {
    psc::Hooks to;
    to.millis = []() -> uint64_t { return hook(Event::Millis); };
    to.delay = [](uint64_t time) { hook(Event::Delay, time); };
    to.yield = [] { hook(Event::Yield); };
    to.delayMicroseconds = [](uint32_t time) { hook(Event::DelayMicroseconds, time); };
    to.random = []() -> uint32_t { return hook(Event::Random); };
    to.connect = [](uint8_t transport, const char* host, size_t size, uint16_t port) -> int {
        return hook(Event::Connect, transport, port, 0, host, size);
    };
    to.write = [](uint8_t transport, const uint8_t* bytes, size_t size) -> size_t {
        return hook(Event::Write, transport, 0, 0, bytes, size);
    };
    to.available = [](uint8_t transport) -> int { return hook(Event::Available, transport); };
    to.read = [](uint8_t transport) -> int { return hook(Event::Read, transport); };
    to.readBlock = [](uint8_t transport, size_t size, const uint8_t** bytes) -> int {
        const int count = hook(Event::ReadBlock, transport, size);
        *bytes = arrived;
        return count;
    };
    to.peek = [](uint8_t transport) -> int { return hook(Event::Peek, transport); };
    to.flush = [](uint8_t transport) { hook(Event::Flush, transport); };
    to.stop = [](uint8_t transport) { hook(Event::Stop, transport); };
    to.connected = [](uint8_t transport) -> bool { return hook(Event::Connected, transport); };
    to.streamWrite = [](const uint8_t* bytes, size_t size) -> size_t {
        return hook(Event::StreamWrite, 0, 0, 0, bytes, size);
    };
    to.message = [](const char* topic, const uint8_t* payload, uint64_t length) {
        hook(Event::Message, address(topic), address(payload), length);
    };
    to.secondMessage = [] { hook(Event::SecondMessage); };
    to.mayAllocate = [](const void* replaced, size_t size) -> bool {
        return hook(Event::MayAllocate, address(replaced), size);
    };
    to.allocated = [](const void* replaced, const void* block, size_t size) {
        hook(Event::Allocated, address(replaced), size, address(block));
    };
    to.freed = [](const void* block) { hook(Event::Freed, address(block)); };
    return to;
}

}  // namespace session

// What crosses between Rust and C++. `src/ffi/native/abi.rs` mirrors each struct, field by field.
#pragma once

#include <stddef.h>
#include <stdint.h>

class Client;
class Stream;

namespace psc {

// The arguments of any entry; each reads the ones that it needs.
struct Args {
    void* client;
    void* other;  // a second client, or the memory for one
    const char* name;  // a topic, filter, host or client id
    const char* payload;
    const char* user;
    const char* password;
    const char* willTopic;
    uint64_t length;
    uint16_t number;
    uint8_t octets[4];
    uint8_t qos;
    bool retain;
    bool clean;
};

using Function = int64_t (*)(const Args&);

struct Entry {
    const char* name;
    Function function;  // null if the library does not offer it
};

struct Api {
    const Entry* entries;
    size_t entryCount;
    size_t clientSize;
    size_t buffer;
    size_t transferLimit;  // 0 for none
    uint16_t keepAlive;
    uint16_t socketTimeout;
    int stateConstants[10];
};

struct Hooks {
    uint64_t (*millis)();
    void (*delay)(uint64_t milliseconds);
    void (*yield)();
    void (*delayMicroseconds)(uint32_t microseconds);
    uint32_t (*random)();
    int (*connect)(uint8_t transport, const char* host, size_t size, uint16_t port);
    size_t (*write)(uint8_t transport, const uint8_t* bytes, size_t size);
    int (*available)(uint8_t transport);
    int (*read)(uint8_t transport);
    // Gives a count or a code. The bytes are the host's, and last until the next block read.
    int (*readBlock)(uint8_t transport, size_t size, const uint8_t** bytes);
    int (*peek)(uint8_t transport);
    void (*flush)(uint8_t transport);
    void (*stop)(uint8_t transport);
    bool (*connected)(uint8_t transport);
    size_t (*streamWrite)(const uint8_t* bytes, size_t size);
    void (*message)(const char* topic, const uint8_t* payload, uint64_t length);
    bool (*mayAllocate)(const void* replaced, size_t size);
    void (*allocated)(const void* replaced, const void* block, size_t size);
    void (*freed)(const void* block);
    void (*secondMessage)();
};

// `abi.rs` asserts the same numbers.
#if UINTPTR_MAX == UINT64_MAX
static_assert(sizeof(Args) == 80 && offsetof(Args, name) == 16 && offsetof(Args, willTopic) == 48 &&
              offsetof(Args, length) == 56 && offsetof(Args, number) == 64 && offsetof(Args, octets) == 66 &&
              offsetof(Args, qos) == 70 && offsetof(Args, retain) == 71 && offsetof(Args, clean) == 72);
static_assert(sizeof(Entry) == 16 && offsetof(Entry, function) == 8);
static_assert(sizeof(Api) == 88 && offsetof(Api, buffer) == 24 && offsetof(Api, transferLimit) == 32 &&
              offsetof(Api, keepAlive) == 40 && offsetof(Api, socketTimeout) == 42 &&
              offsetof(Api, stateConstants) == 44);
static_assert(sizeof(Hooks) == 160 && offsetof(Hooks, connect) == 40 && offsetof(Hooks, read) == 64 &&
              offsetof(Hooks, connected) == 104 && offsetof(Hooks, message) == 120 && offsetof(Hooks, freed) == 144);
#endif

// Null while the library's static constructors run.
extern const Hooks* hooks;

Client& transport(uint8_t index);
Stream& stream();

// The process's own allocator, which the library's accounts do not see.
void* hostMalloc(size_t size);
void hostFree(void* block);

[[noreturn]] void die(const char* what, const char* detail = "");

}  // namespace psc

extern "C" {
extern const psc::Api psc_api;
void psc_touch(const void* bytes, size_t size);
}

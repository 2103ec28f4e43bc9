// What a sketch does to memory, done in instrumented code so that the sanitizer sees it.
#include <pgmspace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <exception>
#include <new>

#include "abi.h"

#ifdef PSC_SANITIZE
extern "C" void __asan_poison_memory_region(const volatile void* start, size_t size);
#endif

#ifdef PSC_COVERAGE
extern "C" void __gcov_dump();
extern "C" void __gcov_reset();
#endif

namespace {

void poison([[maybe_unused]] void* start, [[maybe_unused]] size_t size) {
#ifdef PSC_SANITIZE
    __asan_poison_memory_region(start, size);
#endif
}

// The address that the library is given for bytes in flash, and where they really are.
struct Flash {
    uint8_t* decoy;
    uint8_t* real;
    size_t size;
    Flash* next;
};
thread_local Flash* flashBlocks;

}  // namespace

// The end of a decoy maps to the end of the real block, so that reading too far is an overflow there.
const void* psc_flash(const void* address) {
    for (const Flash* flash = flashBlocks; flash; flash = flash->next) {
        size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(flash->decoy);
        if (offset <= flash->size) return flash->real + offset;
    }
    return address;
}

void psc::die(const char* what, const char* detail) {
    fprintf(stderr, "%s%s\n", what, detail);
    abort();
}

extern "C" {

int64_t psc_invoke(psc::Function function, const psc::Args* args) {
    try {
        return function(*args);
    } catch (const std::exception& error) {
        psc::die("the library threw an exception: ", error.what());
    } catch (...) {
        psc::die("the library threw an exception");
    }
}

// A block of exactly `size` bytes, each set to `fill`.
void* psc_block(size_t size, uint8_t fill) {
    void* block = psc::hostMalloc(size ? size : 1);
    if (!block) psc::die("out of memory");
    if (!size) poison(block, 1);
    return memset(block, fill, size);
}

// A block that stands for `bytes` in flash: unreadable under ASan, and else different in every
// byte, and in length as a C string.
void* psc_flash_block(const uint8_t* bytes, size_t count, bool text) {
    size_t size = count + text;
    auto* real = static_cast<uint8_t*>(psc_block(size, 0));
    if (count) memcpy(real, bytes, count);
    auto* decoy = static_cast<uint8_t*>(psc_block(size + 1, 0));
    for (size_t index = 0; index < size; index++) decoy[index] = real[index] == '?' ? '!' : '?';
    poison(decoy, size + 1);
    flashBlocks = new (psc_block(sizeof(Flash), 0)) Flash{decoy, real, size, flashBlocks};
    return decoy;
}

void psc_release(void* block) { psc::hostFree(block); }

void psc_release_flash(void* decoy) {
    Flash** link = &flashBlocks;
    while ((*link)->decoy != decoy) link = &(*link)->next;
    Flash* flash = *link;
    *link = flash->next;
    psc_release(flash->decoy);
    psc_release(flash->real);
    psc_release(flash);
}

void psc_touch(const void* bytes, size_t size) {
    char scratch[1024];
    for (size_t done = 0; done < size; done += sizeof scratch) {
        size_t left = size - done;
        memcpy(scratch, static_cast<const char*>(bytes) + done, left < sizeof scratch ? left : sizeof scratch);
    }
}

size_t psc_text_length(const char* text) { return strlen(text); }

void psc_terminate(uint8_t* payload, uint64_t length) { payload[length] = 0; }

// A forked case leaves by _exit, which writes no counters.
void psc_save_coverage() {
#ifdef PSC_COVERAGE
    __gcov_dump();
    __gcov_reset();
#endif
}

// A second copy of a case would report twice, and could outlive the run.
pid_t fork() { psc::die("the library called fork()"); }
pid_t vfork() { psc::die("the library called vfork()"); }
}

// The library's allocator. These definitions bind inside the shared object only; each asks the host
// for leave, then forwards to the process's real allocator, where the sanitizer sees it.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <new>

#include "abi.h"

using psc::hooks;

namespace {

// Looked up on first use, which may be in one of the library's static constructors.
#define REAL(function) \
    static const auto real = reinterpret_cast<decltype(&function)>(dlsym(RTLD_DEFAULT, #function))

bool refused(const void* replaced, size_t size) { return hooks && !hooks->mayAllocate(replaced, size); }

void* recorded(const void* replaced, void* block, size_t size) {
    if (hooks && block) hooks->allocated(replaced, block, size);
    return block;
}

void* aligned(size_t size, std::align_val_t alignment) {
    void* block = nullptr;
    size_t boundary = static_cast<size_t>(alignment);
    if (refused(nullptr, size) || posix_memalign(&block, boundary < sizeof block ? sizeof block : boundary, size)) {
        return nullptr;
    }
    return recorded(nullptr, block, size);
}

void* orThrow(void* block) { return block ? block : throw std::bad_alloc(); }

}  // namespace

void* psc::hostMalloc(size_t size) {
    REAL(malloc);
    // Carrying on would hide every leak, and fail no allocation.
    if (real == &malloc) die("the linker did not bind the library to its own malloc");
    return real(size);
}

void psc::hostFree(void* block) {
    REAL(free);
    real(block);
}

extern "C" {

void* malloc(size_t size) { return refused(nullptr, size) ? nullptr : recorded(nullptr, psc::hostMalloc(size), size); }

void free(void* block) {
    if (hooks && block) hooks->freed(block);
    psc::hostFree(block);
}

void* calloc(size_t count, size_t each) {
    size_t size;
    if (__builtin_mul_overflow(count, each, &size)) return nullptr;
    void* block = malloc(size);
    return block ? memset(block, 0, size) : nullptr;
}

void* realloc(void* block, size_t size) {
    REAL(realloc);
    if (block && !size) {
        free(block);
        return nullptr;
    }
    return refused(block, size) ? nullptr : recorded(block, real(block, size), size);
}

char* strndup(const char* text, size_t limit) {
    size_t size = strnlen(text, limit);
    void* copy = calloc(size + 1, 1);
    return copy ? static_cast<char*>(memcpy(copy, text, size)) : nullptr;
}

char* strdup(const char* text) { return strndup(text, strlen(text)); }
}

using std::align_val_t;
using std::nothrow_t;

#define OPERATORS(NEW, DELETE)                                                                               \
    void* operator NEW(size_t size) { return orThrow(malloc(size)); }                                        \
    void* operator NEW(size_t size, const nothrow_t&) noexcept { return malloc(size); }                      \
    void* operator NEW(size_t size, align_val_t to) { return orThrow(aligned(size, to)); }                   \
    void* operator NEW(size_t size, align_val_t to, const nothrow_t&) noexcept { return aligned(size, to); } \
    void operator DELETE(void* block) noexcept { free(block); }                                              \
    void operator DELETE(void* block, size_t) noexcept { free(block); }                                      \
    void operator DELETE(void* block, const nothrow_t&) noexcept { free(block); }                            \
    void operator DELETE(void* block, align_val_t) noexcept { free(block); }                                 \
    void operator DELETE(void* block, size_t, align_val_t) noexcept { free(block); }                         \
    void operator DELETE(void* block, align_val_t, const nothrow_t&) noexcept { free(block); }

OPERATORS(new, delete)
OPERATORS(new[], delete[])

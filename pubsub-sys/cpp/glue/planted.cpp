// Planted faults, which prove that the build catches what it claims to.
#include <limits.h>
#include <stdlib.h>

#include "abi.h"

extern "C" {

int64_t psc_plant_overflow(const psc::Args&) {
    // Unsanitized, the stray byte lands in the allocator's padding and harms nothing.
    volatile size_t size = 9;
    char* block = static_cast<char*>(malloc(size));
    if (block) static_cast<volatile char*>(block)[size] = 1;
    free(block);
    return 0;
}

int64_t psc_plant_undefined(const psc::Args&) {
    volatile int largest = INT_MAX;
    return largest + 1;
}

int64_t psc_plant_leak(const psc::Args&) {
    void* volatile block = malloc(24);
    return block != nullptr;
}
}

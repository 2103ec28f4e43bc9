// The ESP32's choice among kinds of memory. There is one here.
#pragma once

#include <stdlib.h>

#define MALLOC_CAP_8BIT (1 << 2)
#define MALLOC_CAP_DMA (1 << 3)
#define MALLOC_CAP_SPIRAM (1 << 10)
#define MALLOC_CAP_INTERNAL (1 << 11)
#define MALLOC_CAP_DEFAULT (1 << 12)

#define heap_caps_malloc(size, kinds) malloc(size)
#define heap_caps_calloc(count, each, kinds) calloc(count, each)
#define heap_caps_realloc(block, size, kinds) realloc(block, size)
#define heap_caps_free(block) free(block)

// The ESP cores' clocks of 64 bits, which go on counting when millis() wraps.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C"
#endif
uint64_t micros64(void);

static inline int64_t esp_timer_get_time(void) { return (int64_t)micros64(); }

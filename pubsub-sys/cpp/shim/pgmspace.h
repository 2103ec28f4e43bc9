// Program memory. A payload "in flash" can be read only through these; so can any other address.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
// Where the bytes behind `address` really are.
const void* psc_flash(const void* address);
#ifdef __cplusplus
}
#endif

#define PROGMEM
#define PGM_P const char*
#define PGM_VOID_P const void*
#define PSTR(text) (text)

#define PSC_FLASH(type, address) ((type const*)psc_flash((const void*)(address)))

#define pgm_read_byte(address) (*PSC_FLASH(uint8_t, address))
#define pgm_read_word(address) (*PSC_FLASH(uint16_t, address))
#define pgm_read_dword(address) (*PSC_FLASH(uint32_t, address))
#define pgm_read_float(address) (*PSC_FLASH(float, address))
#define pgm_read_ptr(address) (*PSC_FLASH(void*, address))
#define pgm_read_byte_near pgm_read_byte
#define pgm_read_word_near pgm_read_word
#define pgm_read_dword_near pgm_read_dword
#define pgm_read_byte_far pgm_read_byte

// On a board these are functions, whose address can be taken. A call goes to the macro of that name.
static inline void* memcpy_P(void* to, const void* from, size_t size) { return memcpy(to, psc_flash(from), size); }
static inline size_t strlen_P(const char* text) { return strlen(PSC_FLASH(char, text)); }
static inline size_t strnlen_P(const char* text, size_t limit) { return strnlen(PSC_FLASH(char, text), limit); }

#define memcpy_P(to, from, size) memcpy(to, PSC_FLASH(void, from), size)
#define memcmp_P(ram, flash, size) memcmp(ram, PSC_FLASH(void, flash), size)
#define strlen_P(text) strlen(PSC_FLASH(char, text))
#define strnlen_P(text, limit) strnlen(PSC_FLASH(char, text), limit)
#define strcpy_P(to, from) strcpy(to, PSC_FLASH(char, from))
#define strncpy_P(to, from, limit) strncpy(to, PSC_FLASH(char, from), limit)
#define strcat_P(to, from) strcat(to, PSC_FLASH(char, from))
#define strncat_P(to, from, limit) strncat(to, PSC_FLASH(char, from), limit)
#define strcmp_P(ram, flash) strcmp(ram, PSC_FLASH(char, flash))
#define strncmp_P(ram, flash, limit) strncmp(ram, PSC_FLASH(char, flash), limit)
#define strcasecmp_P(ram, flash) strcasecmp(ram, PSC_FLASH(char, flash))
#define strncasecmp_P(ram, flash, limit) strncasecmp(ram, PSC_FLASH(char, flash), limit)
#define strstr_P(ram, flash) strstr(ram, PSC_FLASH(char, flash))

// Formats are the library's own literals, which are ordinary memory here.
#define printf_P printf
#define sprintf_P sprintf
#define snprintf_P snprintf
#define vsnprintf_P vsnprintf

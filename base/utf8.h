/* Code points to and from UTF-8. Anything invalid becomes U+FFFD. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#include "base/slice.h"

enum { UTF8_LONGEST = 4, REPLACEMENT_CHARACTER = 0xfffd };

/* Returns the number of bytes written. */
size_t utf8_encode(uint32_t code_point, char bytes[UTF8_LONGEST]);
/* Removes one character, or one bad byte, from text that is not empty. */
uint32_t utf8_take(Slice *text);

static inline bool utf16_is_pair(uint32_t high, uint32_t low)
{
    return (high & 0xfffffc00) == 0xd800 && (low & 0xfffffc00) == 0xdc00;
}

static inline uint32_t utf16_join(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

#endif

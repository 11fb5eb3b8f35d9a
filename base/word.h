/* Looks at several bytes of text at once, on any processor. */
#ifndef BASE_WORD_H
#define BASE_WORD_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The first byte is the lowest. */
typedef uint64_t Word;

static inline Word word_at(const char *bytes)
{
    Word word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The high bit of each byte that is this one, and no other bit. */
static inline Word word_mark(Word word, char byte)
{
    static const Word ONES = 0x0101010101010101U, LOW_BITS = 0x7f7f7f7f7f7f7f7fU;
    Word differences = word ^ ONES * (unsigned char)byte;
    return ~(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
}

/* The offset of the first byte that is marked; 8 if none is. */
static inline size_t word_first_marked(Word marks)
{
    return marks ? (size_t)__builtin_ctzll(marks) / CHAR_BIT : sizeof marks;
}

/* The offset of the last; one must be. */
static inline size_t word_last_marked(Word marks)
{
    return sizeof marks - 1 - (size_t)__builtin_clzll(marks) / CHAR_BIT;
}

/* The bound is at most 128. */
static inline bool word_has_byte_below(Word word, unsigned bound)
{
    static const Word ONES = 0x0101010101010101U, HIGH_BITS = 0x8080808080808080U;
    return (word - ONES * bound) & ~word & HIGH_BITS;
}

enum { BLOCK_SIZE = 16 };

/* Whether one of the next BLOCK_SIZE bytes is `first`, with `second` so far after it. */
static inline bool block_has_pair(const char *bytes, char first, size_t distance, char second)
{
    typedef char Block __attribute__((vector_size(BLOCK_SIZE)));
    Block firsts, seconds;
    memcpy(&firsts, bytes, sizeof firsts);
    memcpy(&seconds, bytes + distance, sizeof seconds);
    Block both = (Block)((firsts == first) & (seconds == second));
    Word halves[2];
    memcpy(halves, &both, sizeof halves);
    return halves[0] | halves[1];
}

#endif

/* Little-endian words, for the four finalists. */
#include <string.h>

#include "contestant.h"

#define BYTE(word, number) ((uint32_t)(word) >> 8 * (number) & 255u)

static inline uint32_t rotl(uint32_t word, uint32_t count)
{
    return word << (count & 31) | word >> (-count & 31);
}

static inline uint32_t rotr(uint32_t word, uint32_t count)
{
    return word >> (count & 31) | word << (-count & 31);
}

static inline uint32_t little_endian(uint32_t word)
{
    const uint32_t one = 1;

    return *(const uint8_t *)&one ? word : (rotl(word, 8) & 0x00ff00ff) | (rotr(word, 8) & 0xff00ff00);
}

static inline uint32_t load(const uint8_t *bytes, size_t number)
{
    uint32_t word;

    memcpy(&word, bytes + 4 * number, 4);
    return little_endian(word);
}

static inline void store(uint8_t *bytes, size_t number, uint32_t word)
{
    word = little_endian(word);
    memcpy(bytes + 4 * number, &word, 4);
}

/* Multiplication in GF(256), modulo x^8 + `modulus`. Only for building tables. */
static inline uint32_t times(uint32_t a, uint32_t b, uint32_t modulus)
{
    uint32_t product = 0;

    for (; b; b >>= 1, a = (a << 1 & 0xff) ^ (a >> 7) * modulus)
        product ^= a * (b & 1);
    return product;
}

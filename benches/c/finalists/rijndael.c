/* Rijndael with a 128-bit block, by the four tables of its specification. A word is a column. */
#include "words.h"

/* By direction and row. `round` is the S-box followed by MixColumns, or their inverses, and `last` the S-box alone. */
static struct {
    uint32_t round[4][256], last[4][256];
} tables[2];
/* InvMixColumns, for the decryption keys. */
static uint32_t unmix[4][256];

struct key {
    uint32_t words[60];
    unsigned rounds;
};

static uint32_t column(uint32_t x, uint32_t c0, uint32_t c1, uint32_t c2, uint32_t c3)
{
    return times(x, c0, 0x1b) | times(x, c1, 0x1b) << 8 | times(x, c2, 0x1b) << 16 | times(x, c3, 0x1b) << 24;
}

static int prepare(const struct contestant *self)
{
    uint32_t power = 1, inverse = 1, step, row;

    (void)self;
    /* 3 generates the field, and 0xf6 is its inverse. The last step is for zero. */
    for (step = 0; step < 256; step++, power = times(power, 3, 0x1b), inverse = times(inverse, 0xf6, 0x1b)) {
        uint32_t x = step < 255 ? power : 0, y = step < 255 ? inverse : 0;
        uint32_t spread = y ^ y << 1 ^ y << 2 ^ y << 3 ^ y << 4, s = BYTE(spread ^ spread >> 8, 0) ^ 0x63;

        for (row = 0; row < 4; row++) {
            tables[ENCRYPTION].round[row][x] = rotl(column(s, 2, 1, 1, 3), 8 * row);
            tables[ENCRYPTION].last[row][x] = s << 8 * row;
            tables[DECRYPTION].round[row][s] = unmix[row][x] = rotl(column(x, 14, 9, 13, 11), 8 * row);
            tables[DECRYPTION].last[row][s] = x << 8 * row;
        }
    }
    return 0;
}

#define LOOK_UP(t, a, b, c, d) (t[0][BYTE(a, 0)] ^ t[1][BYTE(b, 1)] ^ t[2][BYTE(c, 2)] ^ t[3][BYTE(d, 3)])

static inline uint32_t substitute(uint32_t word)
{
    return LOOK_UP(tables[ENCRYPTION].last, word, word, word, word);
}

/* `length` is a constant at each call, so that the words of one step stay in registers. */
static inline void expand(const uint8_t *master, uint32_t *k, const unsigned length)
{
    const uint32_t *end = k + 4 * (length + 7);
    uint32_t a = load(master, 0), b = load(master, 1), c = load(master, 2), d = load(master, 3), constant = 1;
    uint32_t e = length > 4 ? load(master, 4) : 0, f = length > 4 ? load(master, 5) : 0;
    uint32_t g = length > 6 ? load(master, 6) : 0, h = length > 6 ? load(master, 7) : 0;

    for (;; k += length, constant = constant << 1 ^ (constant >> 7) * 0x11b) {
        k[0] = a, k[1] = b, k[2] = c, k[3] = d;
        if (k + 4 == end)
            return;
        if (length > 4)
            k[4] = e, k[5] = f;
        if (length > 6)
            k[6] = g, k[7] = h;
        a ^= substitute(rotr(length == 4 ? d : length == 6 ? f : h, 8)) ^ constant;
        b ^= a, c ^= b, d ^= c;
        e ^= length == 8 ? substitute(d) : d;
        f ^= e, g ^= f, h ^= g;
    }
}

static int set_key(const uint8_t *master, unsigned bits, void *space, enum direction direction)
{
    struct key *key = space;
    uint32_t *k = key->words;
    unsigned i, rounds = key->rounds = bits / 32 + 6;

    if (bits == 128)
        expand(master, k, 4);
    else if (bits == 192)
        expand(master, k, 6);
    else
        expand(master, k, 8);
    /* Decryption reads the round keys from the last to the first. */
    if (direction == DECRYPTION)
        for (i = 4; i < 4 * rounds; i++)
            k[i] = LOOK_UP(unmix, k[i], k[i], k[i], k[i]);
    return 0;
}

/* ShiftRows takes row 1 from the next column, and its inverse from the one before. */
#define FORWARD(t, k, a, b, c, d, e, f, g, h) \
    e = (k)[0] ^ LOOK_UP(t, a, b, c, d), f = (k)[1] ^ LOOK_UP(t, b, c, d, a); \
    g = (k)[2] ^ LOOK_UP(t, c, d, a, b), h = (k)[3] ^ LOOK_UP(t, d, a, b, c)
#define BACKWARD(t, k, a, b, c, d, e, f, g, h) \
    e = (k)[0] ^ LOOK_UP(t, a, d, c, b), f = (k)[1] ^ LOOK_UP(t, b, a, d, c); \
    g = (k)[2] ^ LOOK_UP(t, c, b, a, d), h = (k)[3] ^ LOOK_UP(t, d, c, b, a)
#define PAIR(ROUND, t, k, step) \
    k += 2 * step; ROUND(t.round, k, e, f, g, h, a, b, c, d); ROUND(t.round, k + step, a, b, c, d, e, f, g, h)

/* `k` starts at the first round key that is used, and `step` leads to the next. */
#define BLOCK(ROUND, t, k, step) \
    uint32_t a = load(in, 0) ^ k[0], b = load(in, 1) ^ k[1], c = load(in, 2) ^ k[2], d = load(in, 3) ^ k[3], e, f, g, h; \
    unsigned more; \
    ROUND(t.round, k + step, a, b, c, d, e, f, g, h); \
    PAIR(ROUND, t, k, step); PAIR(ROUND, t, k, step); PAIR(ROUND, t, k, step); PAIR(ROUND, t, k, step); \
    for (more = key->rounds - 10; more > 0; more -= 2) { \
        PAIR(ROUND, t, k, step); \
    } \
    ROUND(t.last, k + 2 * step, e, f, g, h, a, b, c, d); \
    store(out, 0, a), store(out, 1, b), store(out, 2, c), store(out, 3, d)

static void encrypt(const uint8_t *in, size_t blocks, void *space, uint8_t *out)
{
    const struct key *key = space;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        const uint32_t *k = key->words;
        BLOCK(FORWARD, tables[ENCRYPTION], k, 4);
    }
}

static void decrypt(const uint8_t *in, size_t blocks, void *space, uint8_t *out)
{
    const struct key *key = space;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        const uint32_t *k = key->words + 4 * key->rounds;
        BLOCK(BACKWARD, tables[DECRYPTION], k, -4);
    }
}

#define CONTESTANT {"rijndael", 0, prepare, set_key, encrypt, decrypt}

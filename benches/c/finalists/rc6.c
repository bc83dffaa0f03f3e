/* RC6-32/20, from its specification. */
#include "words.h"

#define KEY_WORDS 44

static int set_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    uint32_t *s = key, l[8], a = 0, b = 0;
    unsigned words = bits / 32, i, j, pass;

    (void)direction;
    for (j = 0; j < words; j++)
        l[j] = load(master, j);
    for (i = 0; i < KEY_WORDS; i++)
        s[i] = 0xb7e15163 + i * 0x9e3779b9;
    for (pass = j = 0; pass < 3; pass++)
        for (i = 0; i < KEY_WORDS; i++) {
            a = s[i] = rotl(s[i] + a + b, 3);
            b = l[j] = rotl(l[j] + a + b, a + b);
            j = j + 1 == words ? 0 : j + 1;
        }
    return 0;
}

static inline uint32_t f(uint32_t x)
{
    return rotl(x * (2 * x + 1), 5);
}

#define ROUND(a, b, c, d, i) \
    t = f(b), u = f(d); \
    a = rotl(a ^ t, u) + s[i]; \
    c = rotl(c ^ u, t) + s[i + 1]
#define FOUR_ROUNDS(i) \
    ROUND(a, b, c, d, i); ROUND(b, c, d, a, i + 2); ROUND(c, d, a, b, i + 4); ROUND(d, a, b, c, i + 6)

static void encrypt(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    const uint32_t *s = key;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t a = load(in, 0), b = load(in, 1) + s[0], c = load(in, 2), d = load(in, 3) + s[1], t, u;

        FOUR_ROUNDS(2); FOUR_ROUNDS(10); FOUR_ROUNDS(18); FOUR_ROUNDS(26); FOUR_ROUNDS(34);
        store(out, 0, a + s[42]), store(out, 1, b), store(out, 2, c + s[43]), store(out, 3, d);
    }
}

#define UNDO_ROUND(a, b, c, d, i) \
    t = f(b), u = f(d); \
    c = rotr(c - s[i + 1], t) ^ u; \
    a = rotr(a - s[i], u) ^ t
#define UNDO_FOUR(i) \
    UNDO_ROUND(d, a, b, c, i + 6); UNDO_ROUND(c, d, a, b, i + 4); UNDO_ROUND(b, c, d, a, i + 2); UNDO_ROUND(a, b, c, d, i)

static void decrypt(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    const uint32_t *s = key;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t a = load(in, 0) - s[42], b = load(in, 1), c = load(in, 2) - s[43], d = load(in, 3), t, u;

        UNDO_FOUR(34); UNDO_FOUR(26); UNDO_FOUR(18); UNDO_FOUR(10); UNDO_FOUR(2);
        store(out, 0, a), store(out, 1, b - s[0]), store(out, 2, c), store(out, 3, d - s[1]);
    }
}

#define CONTESTANT {"rc6", 0, NULL, set_key, encrypt, decrypt}

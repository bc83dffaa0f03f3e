/* Twofish with full keying, from its specification. */
#include "words.h"

struct key {
    uint32_t k[40];
    /* Each key-dependent S-box times its column of the MDS matrix. */
    uint32_t m[4][256];
};

static uint8_t q[2][256];
/* Each byte's last permutation, followed by its column of the MDS matrix. */
static uint32_t mds[4][256];
/* Each column of the Reed-Solomon matrix times a byte. */
static uint32_t rs[8][256];

static uint8_t permute(const uint64_t nibbles[4], unsigned x)
{
    unsigned a = x >> 4, b = x & 15, stage;

    for (stage = 0; stage < 4; stage += 2) {
        unsigned left = a ^ b, right = (a ^ b >> 1 ^ b << 3 ^ a << 3) & 15;

        a = nibbles[stage] >> (60 - 4 * left) & 15;
        b = nibbles[stage + 1] >> (60 - 4 * right) & 15;
    }
    return (uint8_t)(b << 4 | a);
}

/* Each byte of `column` times x. */
static uint32_t scale(uint32_t column, uint32_t x, uint32_t modulus)
{
    uint32_t product = 0, row;

    for (row = 0; row < 4; row++)
        product |= times(BYTE(column, row), x, modulus) << 8 * row;
    return product;
}

static int prepare(const struct contestant *self)
{
    static const uint64_t nibbles[2][4] = {
        {0x817d6f320b59eca4, 0xecb81235f4a6709d, 0xba5e6d90c8f32471, 0xd7f4126e9b3085ca},
        {0x28bdf76e31940ac5, 0x1e2b4c376da5f908, 0x4c75169a0ed82b3f, 0xb951c3de647f208a},
    };
    static const uint32_t mds_columns[4] = {0xefef5b01, 0x015befef, 0xef01ef5b, 0x5bef015b};
    static const uint32_t rs_columns[8] = {
        0xa402a401, 0x55a156a4, 0x87fc8255, 0x5ac1f387, 0x58471e5a, 0xdbaec658, 0x9e3d68db, 0x0319e59e,
    };
    unsigned x, i;

    (void)self;
    for (x = 0; x < 256; x++) {
        q[0][x] = permute(nibbles[0], x);
        q[1][x] = permute(nibbles[1], x);
        for (i = 0; i < 4; i++)
            mds[i][x] = scale(mds_columns[i], q[1 - i % 2][x], 0x69);
        for (i = 0; i < 8; i++)
            rs[i][x] = scale(rs_columns[i], x, 0x4d);
    }
    return 0;
}

/* Byte n of the function h, for a list of two, three or four words. The arguments name the permutation before each word. */
#define H2(n, x, l, q0, q1, q2, q3) mds[n][q[q0][q[q1][x] ^ BYTE(l[1], n)] ^ BYTE(l[0], n)]
#define H3(n, x, l, q0, q1, q2, q3) H2(n, q[q2][x] ^ BYTE(l[2], n), l, q0, q1, q2, q3)
#define H4(n, x, l, q0, q1, q2, q3) H3(n, q[q3][x] ^ BYTE(l[3], n), l, q0, q1, q2, q3)
#define BYTE_0(H, x, l) H(0, x, l, 0, 0, 1, 1)
#define BYTE_1(H, x, l) H(1, x, l, 0, 1, 1, 0)
#define BYTE_2(H, x, l) H(2, x, l, 1, 0, 0, 0)
#define BYTE_3(H, x, l) H(3, x, l, 1, 1, 0, 1)
#define WHOLE(H, x, l) (BYTE_0(H, x, l) ^ BYTE_1(H, x, l) ^ BYTE_2(H, x, l) ^ BYTE_3(H, x, l))
#define EXPAND(H) \
    for (i = 0; i < 40; i += 2) { \
        uint32_t a = WHOLE(H, i, even), b = rotl(WHOLE(H, i + 1, odd), 8); \
        key->k[i] = a + b, key->k[i + 1] = rotl(a + 2 * b, 9); \
    } \
    for (i = 0; i < 256; i++) { \
        uint32_t m0 = BYTE_0(H, i, s), m1 = BYTE_1(H, i, s), m2 = BYTE_2(H, i, s), m3 = BYTE_3(H, i, s); \
        key->m[0][i] = m0, key->m[1][i] = m1, key->m[2][i] = m2, key->m[3][i] = m3; \
    }

static int set_key(const uint8_t *master, unsigned bits, void *space, enum direction direction)
{
    struct key *key = space;
    uint32_t even[4] = {0}, odd[4] = {0}, s[4] = {0};
    size_t length = bits / 64, i, j;

    (void)direction;
    for (i = 0; i < length; i++) {
        even[i] = load(master, 2 * i), odd[i] = load(master, 2 * i + 1);
        for (j = 0; j < 8; j++)
            s[length - 1 - i] ^= rs[j][master[8 * i + j]];
    }
    if (length == 2) {
        EXPAND(H2)
    } else if (length == 3) {
        EXPAND(H3)
    } else {
        EXPAND(H4)
    }
    return 0;
}

/* The function g of a word, and of a word rotated left by 8. */
#define G0(x) ((key->m[0][BYTE(x, 0)] ^ key->m[3][BYTE(x, 3)]) ^ (key->m[1][BYTE(x, 1)] ^ key->m[2][BYTE(x, 2)]))
#define G1(x) ((key->m[1][BYTE(x, 0)] ^ key->m[0][BYTE(x, 3)]) ^ (key->m[2][BYTE(x, 1)] ^ key->m[3][BYTE(x, 2)]))

#define ROUND(a, b, c, d, i) \
    t = G1(b), s = G0(a); \
    c = rotr(c ^ (s + t + k[i]), 1), d = rotl(d, 1) ^ (s + 2 * t + k[i + 1])
#define FOUR_ROUNDS(i) \
    ROUND(a, b, c, d, i); ROUND(c, d, a, b, i + 2); ROUND(a, b, c, d, i + 4); ROUND(c, d, a, b, i + 6)

static void encrypt(const uint8_t *in, size_t blocks, void *space, uint8_t *out)
{
    const struct key *key = space;
    const uint32_t *k = key->k;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t a = load(in, 0) ^ k[0], b = load(in, 1) ^ k[1], c = load(in, 2) ^ k[2], d = load(in, 3) ^ k[3], s, t;

        FOUR_ROUNDS(8); FOUR_ROUNDS(16); FOUR_ROUNDS(24); FOUR_ROUNDS(32);
        store(out, 0, c ^ k[4]), store(out, 1, d ^ k[5]), store(out, 2, a ^ k[6]), store(out, 3, b ^ k[7]);
    }
}

#define UNDO_ROUND(a, b, c, d, i) \
    s = G0(a), t = G1(b); \
    c = rotl(c, 1) ^ (s + t + k[i]), d = rotr(d ^ (s + 2 * t + k[i + 1]), 1)
#define UNDO_FOUR(i) \
    UNDO_ROUND(c, d, a, b, i + 6); UNDO_ROUND(a, b, c, d, i + 4); UNDO_ROUND(c, d, a, b, i + 2); UNDO_ROUND(a, b, c, d, i)

static void decrypt(const uint8_t *in, size_t blocks, void *space, uint8_t *out)
{
    const struct key *key = space;
    const uint32_t *k = key->k;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t c = load(in, 0) ^ k[4], d = load(in, 1) ^ k[5], a = load(in, 2) ^ k[6], b = load(in, 3) ^ k[7], s, t;

        UNDO_FOUR(32); UNDO_FOUR(24); UNDO_FOUR(16); UNDO_FOUR(8);
        store(out, 0, a ^ k[0]), store(out, 1, b ^ k[1]), store(out, 2, c ^ k[2]), store(out, 3, d ^ k[3]);
    }
}

#define CONTESTANT {"twofish", 0, prepare, set_key, encrypt, decrypt}

/* MARS with the key schedule of the second round, from its specification. */
#include "words.h"

/* The words are those of the program that `gatesmith schedule mars` reads. */
static const uint32_t S[512] = {
#include "mars_sbox.h"
};
#define S0(word, number) S[BYTE(word, number)]
#define S1(word, number) (S + 256)[BYTE(word, number)]

/* The bits from 2 to 30 that lie strictly inside ten or more equal bits. */
static uint32_t inside_long_runs(uint32_t w)
{
    uint32_t pairs = ~(w ^ w >> 1) & 0x7fffffff, starts = pairs & pairs >> 1 & pairs >> 2, mask;

    starts &= starts >> 3 & starts >> 6;
    mask = starts << 1 | starts << 2;
    mask |= mask << 2;
    return (mask | mask << 4) & 0xfffffffc;
}

#define FIFTEEN(step) \
    step(0); step(1); step(2); step(3); step(4); step(5); step(6); step(7); \
    step(8); step(9); step(10); step(11); step(12); step(13); step(14)
#define SPREAD(i) t[i] ^= rotl(t[(i + 8) % 15] ^ t[(i + 13) % 15], 3) ^ (4 * i + j)
#define STIR(i) t[i] = rotl(t[i] + S[t[(i + 14) % 15] & 511], 9)
#define TAKE(i) if (i < 10) k[10 * j + i] = t[4 * i % 15]

static int set_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    uint32_t *k = key, t[15] = {0};
    unsigned i, j;

    (void)direction;
    for (i = 0; i < bits / 32; i++)
        t[i] = load(master, i);
    t[i] = i;
    for (j = 0; j < 4; j++) {
        FIFTEEN(SPREAD);
        for (i = 0; i < 4; i++) {
            FIFTEEN(STIR);
        }
        FIFTEEN(TAKE);
    }
    for (i = 5; i < 36; i += 2)
        k[i] = (k[i] | 3) ^ (rotl(S[265 + (k[i] & 3)], k[i - 1]) & inside_long_runs(k[i] | 3));
    return 0;
}

/* The E function of a word and of that word rotated by 13, into l, m and r. */
#define EXPAND(word, turned, i) \
    m = word + k[i], r = turned * k[i + 1], l = S[m & 511]; \
    half = rotl(r, 5), r = rotl(r, 10); \
    m = rotl(m, half), l = rotl(l ^ (half ^ r), r)

#define MIX(a, b, c, d) b = (b ^ S0(a, 0)) + S1(a, 1), c += S0(a, 2), d ^= S1(a, 3), a = rotr(a, 24)
#define MIX_FOUR MIX(a, b, c, d); a += d; MIX(b, c, d, a); b += c; MIX(c, d, a, b); MIX(d, a, b, c)
#define UNMIX(a, b, c, d) b ^= S1(a, 0), c -= S0(a, 3), d = (d - S1(a, 2)) ^ S0(a, 1), a = rotl(a, 24)
#define UNMIX_FOUR UNMIX(a, b, c, d); UNMIX(b, c, d, a); c -= b; UNMIX(c, d, a, b); d -= a; UNMIX(d, a, b, c)
/* The last eight keyed rounds exchange the places of b and d. */
#define CORE(a, b, c, d, i) other = rotl(a, 13); EXPAND(a, other, i); a = other, b += l, c += m, d ^= r
#define FORWARD_FOUR(i) CORE(a, b, c, d, i); CORE(b, c, d, a, i + 2); CORE(c, d, a, b, i + 4); CORE(d, a, b, c, i + 6)
#define BACKWARD_FOUR(i) CORE(a, d, c, b, i); CORE(b, a, d, c, i + 2); CORE(c, b, a, d, i + 4); CORE(d, c, b, a, i + 6)

static void encrypt(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    const uint32_t *k = key;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t a = load(in, 0) + k[0], b = load(in, 1) + k[1], c = load(in, 2) + k[2], d = load(in, 3) + k[3];
        uint32_t l, m, r, half, other;

        MIX_FOUR; MIX_FOUR;
        FORWARD_FOUR(4); FORWARD_FOUR(12); BACKWARD_FOUR(20); BACKWARD_FOUR(28);
        UNMIX_FOUR; UNMIX_FOUR;
        store(out, 0, a - k[36]), store(out, 1, b - k[37]), store(out, 2, c - k[38]), store(out, 3, d - k[39]);
    }
}

#define UNDO_CORE(a, b, c, d, i) other = rotr(a, 13); EXPAND(other, a, i); a = other, b -= l, c -= m, d ^= r
#define UNDO_FORWARD(i) \
    UNDO_CORE(d, a, b, c, i + 6); UNDO_CORE(c, d, a, b, i + 4); UNDO_CORE(b, c, d, a, i + 2); UNDO_CORE(a, b, c, d, i)
#define UNDO_BACKWARD(i) \
    UNDO_CORE(d, c, b, a, i + 6); UNDO_CORE(c, b, a, d, i + 4); UNDO_CORE(b, a, d, c, i + 2); UNDO_CORE(a, d, c, b, i)

#define UNDO_UNMIX(a, b, c, d) b ^= S1(a, 3), c += S0(a, 2), d = (d ^ S0(a, 0)) + S1(a, 1), a = rotr(a, 24)
#define UNDO_UNMIX_FOUR \
    UNDO_UNMIX(d, a, b, c); d += a; UNDO_UNMIX(c, d, a, b); c += b; UNDO_UNMIX(b, c, d, a); UNDO_UNMIX(a, b, c, d)
#define UNDO_MIX(a, b, c, d) b = (b - S1(a, 2)) ^ S0(a, 1), c -= S0(a, 3), d ^= S1(a, 0), a = rotl(a, 24)
#define UNDO_MIX_FOUR \
    UNDO_MIX(d, a, b, c); UNDO_MIX(c, d, a, b); b -= c; UNDO_MIX(b, c, d, a); a -= d; UNDO_MIX(a, b, c, d)

static void decrypt(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    const uint32_t *k = key;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t a = load(in, 0) + k[36], b = load(in, 1) + k[37], c = load(in, 2) + k[38], d = load(in, 3) + k[39];
        uint32_t l, m, r, half, other;

        UNDO_UNMIX_FOUR; UNDO_UNMIX_FOUR;
        UNDO_BACKWARD(28); UNDO_BACKWARD(20); UNDO_FORWARD(12); UNDO_FORWARD(4);
        UNDO_MIX_FOUR; UNDO_MIX_FOUR;
        store(out, 0, a - k[0]), store(out, 1, b - k[1]), store(out, 2, c - k[2]), store(out, 3, d - k[3]);
    }
}

#define CONTESTANT {"mars", 0, NULL, set_key, encrypt, decrypt}

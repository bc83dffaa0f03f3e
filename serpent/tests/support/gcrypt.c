/* The library's interface, done by libgcrypt.
 *
 * libgcrypt has only NESSIE's byte order. With SUBMISSION defined, the modes are spelled out around its block cipher, which
 * takes keys and blocks reversed.
 */
#include <gcrypt.h>
#include <stdlib.h>
#include <string.h>

#include "serpent.h"

int serpent_set_key(serpent_key *key, const uint8_t *bytes, size_t length)
{
    size_t i;

    gcry_check_version(NULL);
    key->words[32] = (uint32_t)length;
    for (i = 0; i < length; i++)
#ifdef SUBMISSION
        key->words[length - 1 - i] = bytes[i];
#else
        key->words[i] = bytes[i];
#endif
    return 0;
}

/* XTS takes a second key. */
static gcry_cipher_hd_t open_cipher(int mode, const serpent_key *key, const serpent_key *second)
{
    size_t length = key->words[32], i;
    uint8_t bytes[64];
    gcry_cipher_hd_t cipher;

    for (i = 0; i < length; i++) {
        bytes[i] = (uint8_t)key->words[i];
        bytes[length + i] = second ? (uint8_t)second->words[i] : 0;
    }
    if (gcry_cipher_open(&cipher, GCRY_CIPHER_SERPENT256, mode, 0) || gcry_cipher_setkey(cipher, bytes, second ? 2 * length : length))
        abort();
    return cipher;
}

static void process(gcry_cipher_hd_t cipher, int back, const uint8_t *in, uint8_t *out, size_t bytes)
{
    memmove(out, in, bytes);
    if (bytes > 0 && (back ? gcry_cipher_decrypt : gcry_cipher_encrypt)(cipher, out, bytes, NULL, 0))
        abort();
}

static void count(uint8_t counter[16])
{
    int i = 15;

    while (i >= 0 && ++counter[i] == 0)
        i--;
}

#ifndef SUBMISSION

static void ecb(const serpent_key *key, int back, const uint8_t *in, uint8_t *out, size_t blocks)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_ECB, key, NULL);

    process(cipher, back, in, out, 16 * blocks);
    gcry_cipher_close(cipher);
}

static void cbc(const serpent_key *key, int back, uint8_t *iv, const uint8_t *in, uint8_t *out, size_t blocks)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_CBC, key, NULL);

    gcry_cipher_setiv(cipher, iv, 16);
    if (blocks > 0 && back)
        memcpy(iv, in + 16 * (blocks - 1), 16);
    process(cipher, back, in, out, 16 * blocks);
    if (blocks > 0 && !back)
        memcpy(iv, out + 16 * (blocks - 1), 16);
    gcry_cipher_close(cipher);
}

void serpent_ctr(const serpent_key *key, uint8_t counter[16], const uint8_t *in, uint8_t *out, size_t bytes)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_CTR, key, NULL);
    size_t at;

    gcry_cipher_setctr(cipher, counter, 16);
    process(cipher, 0, in, out, bytes);
    for (at = 0; at < bytes; at += 16)
        count(counter);
    gcry_cipher_close(cipher);
}

static void xts(const serpent_key *key, const serpent_key *tweak_key, int back, const uint8_t *tweak, const uint8_t *in,
                uint8_t *out, size_t bytes)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_XTS, key, tweak_key);

    gcry_cipher_setiv(cipher, tweak, 16);
    process(cipher, back, in, out, bytes);
    gcry_cipher_close(cipher);
}

#else

/* out = after ^ cipher(before ^ in) */
static void one_block(gcry_cipher_hd_t cipher, int back, const uint8_t *before, const uint8_t *in, const uint8_t *after,
                      uint8_t *out)
{
    uint8_t text[16];
    int i;

    for (i = 0; i < 16; i++)
        text[15 - i] = in[i] ^ before[i];
    process(cipher, back, text, text, 16);
    for (i = 0; i < 16; i++)
        out[i] = text[15 - i] ^ after[i];
}

static const uint8_t zero[16];

static void ecb(const serpent_key *key, int back, const uint8_t *in, uint8_t *out, size_t blocks)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_ECB, key, NULL);

    for (; blocks > 0; blocks--, in += 16, out += 16)
        one_block(cipher, back, zero, in, zero, out);
    gcry_cipher_close(cipher);
}

static void cbc(const serpent_key *key, int back, uint8_t *iv, const uint8_t *in, uint8_t *out, size_t blocks)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_ECB, key, NULL);
    uint8_t text[16];

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        memcpy(text, in, 16);
        one_block(cipher, back, back ? zero : iv, text, back ? iv : zero, out);
        memcpy(iv, back ? text : out, 16);
    }
    gcry_cipher_close(cipher);
}

void serpent_ctr(const serpent_key *key, uint8_t counter[16], const uint8_t *in, uint8_t *out, size_t bytes)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_ECB, key, NULL);
    uint8_t stream[16];
    size_t at;

    for (at = 0; at < bytes; at++) {
        if (at % 16 == 0) {
            one_block(cipher, 0, zero, counter, zero, stream);
            count(counter);
        }
        out[at] = in[at] ^ stream[at % 16];
    }
    gcry_cipher_close(cipher);
}

static void double_tweak(uint8_t tweak[16])
{
    int overflow = tweak[15] >> 7, i;

    for (i = 15; i > 0; i--)
        tweak[i] = (uint8_t)(tweak[i] << 1 | tweak[i - 1] >> 7);
    tweak[0] = (uint8_t)(tweak[0] << 1 ^ (overflow ? 0x87 : 0));
}

static void xts(const serpent_key *key, const serpent_key *tweak_key, int back, const uint8_t *tweak, const uint8_t *in,
                uint8_t *out, size_t bytes)
{
    gcry_cipher_hd_t cipher = open_cipher(GCRY_CIPHER_MODE_ECB, key, NULL);
    uint8_t now[16], later[16];
    size_t i;

    ecb(tweak_key, 0, tweak, now, 1);
    memmove(out, in, bytes);
    for (; bytes == 16 || bytes >= 32; bytes -= 16, out += 16, double_tweak(now))
        one_block(cipher, back, now, out, now, out);
    if (bytes > 0) {
        memcpy(later, now, 16);
        double_tweak(back ? now : later);
        one_block(cipher, back, now, out, now, out);
        for (i = 16; i < bytes; i++) {
            uint8_t stolen = out[i - 16];

            out[i - 16] = out[i];
            out[i] = stolen;
        }
        one_block(cipher, back, later, out, later, out);
    }
    gcry_cipher_close(cipher);
}

#endif

#define DIRECTION(name, back) \
    void serpent_ecb_##name(const serpent_key *key, const uint8_t *in, uint8_t *out, size_t blocks) \
    { \
        ecb(key, back, in, out, blocks); \
    } \
    void serpent_cbc_##name(const serpent_key *key, uint8_t iv[16], const uint8_t *in, uint8_t *out, size_t blocks) \
    { \
        cbc(key, back, iv, in, out, blocks); \
    } \
    int serpent_xts_##name(const serpent_key *key, const serpent_key *tweak_key, const uint8_t tweak[16], const uint8_t *in, \
                           uint8_t *out, size_t bytes) \
    { \
        if (bytes < 16) \
            return -1; \
        xts(key, tweak_key, back, tweak, in, out, bytes); \
        return 0; \
    }

DIRECTION(encrypt, 0)
DIRECTION(decrypt, 1)

/* Enters a package with NIST's API. Its header is included from the command line, ahead of this file, so every name
 * here has a prefix. The key goes in as hex digits, and as in NIST's tests reading them counts as key set-up.
 */
#include "contestant.h"

static keyInstance bench_key;
static cipherInstance bench_cipher;

static int bench_prepare(const struct contestant *bench_self)
{
    static char bench_iv[] = "00000000000000000000000000000000";

    (void)bench_self;
    /* Rijndael's packages take the block length from their caller. */
#ifdef BENCH_KEY_HAS_BLOCK_LENGTH
    bench_key.blockLen = 128;
#endif
#ifdef BENCH_CIPHER_HAS_BLOCK_LENGTH
    bench_cipher.blockLen = 128;
#endif
    /* Packages disagree on what success returns. The known answers judge. */
    cipherInit(&bench_cipher, MODE_ECB, (void *)bench_iv);
    return 0;
}

static int bench_set_key(const uint8_t *bench_master, unsigned bench_bits, void *bench_space, enum direction bench_way)
{
    char bench_hex[65];
    unsigned bench_i;

    (void)bench_space;
    for (bench_i = 0; bench_i < bench_bits / 8; bench_i++) {
        bench_hex[2 * bench_i] = "0123456789abcdef"[bench_master[bench_i] >> 4];
        bench_hex[2 * bench_i + 1] = "0123456789abcdef"[bench_master[bench_i] & 15];
    }
    bench_hex[2 * bench_i] = 0;
    return makeKey(&bench_key, bench_way == ENCRYPTION ? DIR_ENCRYPT : DIR_DECRYPT, (int)bench_bits, (void *)bench_hex) < 0;
}

static void bench_encrypt(const uint8_t *bench_in, size_t bench_blocks, void *bench_space, uint8_t *bench_out)
{
    (void)bench_space;
    blockEncrypt(&bench_cipher, &bench_key, (void *)bench_in, (int)(128 * bench_blocks), (void *)bench_out);
}

static void bench_decrypt(const uint8_t *bench_in, size_t bench_blocks, void *bench_space, uint8_t *bench_out)
{
    (void)bench_space;
    blockDecrypt(&bench_cipher, &bench_key, (void *)bench_in, (int)(128 * bench_blocks), (void *)bench_out);
}

/* Which cipher it is, its answers will tell. */
const struct contestant bench_contestants[] = {
    {"unknown", 0, bench_prepare, bench_set_key, bench_encrypt, bench_decrypt},
    END_OF_CONTESTANTS,
};

const char *bench_version(void)
{
    return "";
}

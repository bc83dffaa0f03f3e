/* LibTomCrypt, a block at a time. `rijndael_desc` is its code by tables in every version. */
#include <string.h>
#include <tomcrypt.h>

#include "contestant.h"

static const struct ltc_cipher_descriptor *cipher;

static int prepare(const struct contestant *self)
{
    static const struct ltc_cipher_descriptor *const built[] = {
#ifdef LTC_RC6
        &rc6_desc,
#endif
#ifdef LTC_RIJNDAEL
        &rijndael_desc,
#endif
#ifdef LTC_SERPENT
        &serpent_desc,
#endif
#ifdef LTC_TWOFISH
        &twofish_desc,
#endif
        NULL,
    };
    size_t i;

    for (i = 0; built[i] && strcmp(built[i]->name, self->cipher); i++)
        ;
    cipher = built[i];
    return cipher == NULL;
}

static int set_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    (void)direction;
    return cipher->setup(master, (int)bits / 8, 0, key) != CRYPT_OK;
}

static void encrypt_blocks(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    for (; blocks > 0; blocks--, in += 16, out += 16)
        cipher->ecb_encrypt(in, out, key);
}

static void decrypt_blocks(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    for (; blocks > 0; blocks--, in += 16, out += 16)
        cipher->ecb_decrypt(in, out, key);
}

#define FUNCTIONS prepare, set_key, encrypt_blocks, decrypt_blocks

const struct contestant bench_contestants[] = {
    {"rc6", 0, FUNCTIONS},
    {"rijndael", 0, FUNCTIONS},
    {"serpent", 0, FUNCTIONS},
    {"twofish", 0, FUNCTIONS},
    END_OF_CONTESTANTS,
};

const char *bench_version(void)
{
    return SCRYPT;
}

/* libmcrypt, whose Serpent and Twofish are Gladman's. It works only in place, and allocates with every key. */
#include <mcrypt.h>
#include <string.h>

#include "contestant.h"

static MCRYPT module;

static int prepare(const struct contestant *self)
{
    module = mcrypt_module_open((char *)(strcmp(self->cipher, "rijndael") ? self->cipher : "rijndael-128"), NULL, "ecb", NULL);
    return module == MCRYPT_FAILED;
}

static int set_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    static int keyed;

    (void)key, (void)direction;
    if (keyed)
        mcrypt_generic_deinit(module);
    keyed = mcrypt_generic_init(module, (void *)master, (int)bits / 8, NULL) >= 0;
    return !keyed;
}

static void encrypt_blocks(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    (void)key;
    mcrypt_generic(module, in == out ? out : memcpy(out, in, 16 * blocks), 16 * (int)blocks);
}

static void decrypt_blocks(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    (void)key;
    mdecrypt_generic(module, in == out ? out : memcpy(out, in, 16 * blocks), 16 * (int)blocks);
}

#define FUNCTIONS prepare, set_key, encrypt_blocks, decrypt_blocks

const struct contestant bench_contestants[] = {
    {"rijndael", 0, FUNCTIONS},
    {"serpent", 0, FUNCTIONS},
    {"twofish", 0, FUNCTIONS},
    END_OF_CONTESTANTS,
};

const char *bench_version(void)
{
    return mcrypt_check_version(NULL);
}

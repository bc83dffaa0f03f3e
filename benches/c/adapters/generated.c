/* Enters a library that `gatesmith serpent` generated. */
#include "contestant.h"
#include "serpent.h"

typedef char the_key_fits[sizeof(serpent_key) <= KEY_SPACE ? 1 : -1];

static int set_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    (void)direction;
    return serpent_set_key(key, master, bits / 8);
}

static void encrypt(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    serpent_ecb_encrypt(key, in, out, blocks);
}

static void decrypt(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    serpent_ecb_decrypt(key, in, out, blocks);
}

const struct contestant bench_contestants[] = {{"serpent", 0, NULL, set_key, encrypt, decrypt}, END_OF_CONTESTANTS};

const char *bench_version(void)
{
    return "";
}

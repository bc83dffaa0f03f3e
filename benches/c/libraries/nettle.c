/* Nettle. It reads NETTLE_FAT_OVERRIDE as it is loaded, so the caller sets that to turn the AES instructions off. */
#include <nettle/nettle-meta.h>
#include <nettle/version.h>
#include <stdio.h>
#include <string.h>

#include "contestant.h"

static const struct nettle_cipher *by_key_size[3], *keyed;

static int prepare(const struct contestant *self)
{
    const struct nettle_cipher *const *cipher;
    char name[20];
    int size;

    for (size = 0; size < 3; size++) {
        snprintf(name, sizeof name, "%s%d", strcmp(self->cipher, "rijndael") ? self->cipher : "aes", 128 + 64 * size);
        for (cipher = nettle_get_ciphers(); *cipher && strcmp((*cipher)->name, name); cipher++)
            ;
        if (!(by_key_size[size] = *cipher))
            return 1;
    }
    return 0;
}

static int set_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    keyed = by_key_size[bits / 64 - 2];
    (direction == ENCRYPTION ? keyed->set_encrypt_key : keyed->set_decrypt_key)(key, master);
    return 0;
}

static void encrypt_blocks(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    keyed->encrypt(key, 16 * blocks, out, in);
}

static void decrypt_blocks(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    keyed->decrypt(key, 16 * blocks, out, in);
}

#define FUNCTIONS prepare, set_key, encrypt_blocks, decrypt_blocks

const struct contestant bench_contestants[] = {
    {"rijndael", 0, FUNCTIONS},
    {"rijndael", HARDWARE, FUNCTIONS},
    {"serpent", 0, FUNCTIONS},
    {"twofish", 0, FUNCTIONS},
    END_OF_CONTESTANTS,
};

const char *bench_version(void)
{
    static char text[30];

    snprintf(text, sizeof text, "%d.%d", nettle_version_major(), nettle_version_minor());
    return text;
}

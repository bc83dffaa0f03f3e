/* Enters a finalist's encryption in assembly, on the key schedule of its C. */
#include "cipher.h"
#include "settings.h"

void encrypt_words(uint32_t *x, const uint32_t *k);

static const struct contestant in_c = CONTESTANT;

static int prepare_tables(const struct contestant *self)
{
    return in_c.prepare ? in_c.prepare(self) : 0;
}

#ifdef BENCH_RIJNDAEL
/* The assembly has ten rounds, and finds its tables just before the round keys. They are put there once. */
#define TRAITS (NO_192 | NO_256)

static int set_assembly_key(const uint8_t *master, unsigned bits, void *key, enum direction direction)
{
    static void *has_tables;

    if (has_tables != key)
        has_tables = memcpy(key, &tables[ENCRYPTION], sizeof tables[ENCRYPTION]);
    return set_key(master, bits, (uint8_t *)key + sizeof tables[ENCRYPTION], direction);
}
#else
#define TRAITS 0
#define set_assembly_key set_key
#endif

static void encrypt_in_assembly(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    uint32_t x[BENCH_SLOTS];
    /* Keeps a compiler from merging the four words into one wide load, which would stall behind the narrow stores. */
    volatile uint32_t *words = x;

    for (; blocks > 0; blocks--, in += 16, out += 16) {
        words[0] = load(in, 0), words[1] = load(in, 1), words[2] = load(in, 2), words[3] = load(in, 3);
        encrypt_words(x, key);
        store(out, 0, words[0]), store(out, 1, words[1]), store(out, 2, words[2]), store(out, 3, words[3]);
    }
}

const struct contestant bench_contestants[] = {
    {BENCH_CIPHER, TRAITS, prepare_tables, set_assembly_key, encrypt_in_assembly, NULL},
    END_OF_CONTESTANTS,
};

const char *bench_version(void)
{
    return "";
}

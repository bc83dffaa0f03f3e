/* Holds a generated library to known answers, with the features in its argument. It prints each line that fails, and then
 * the number of lines. A line of input is: MODE TIMES xKEY xIV xTEXT xANSWER, in hex after the x.
 *
 *   e, d   ECB, so many times over           E, D   the steps of the AES submission's CBC Monte Carlo test
 *   w, v   ECB, on so many copies at once    c      CTR, after skipping so many bytes
 *   x, y   XTS
 *
 * Keys and texts are kept at odd addresses.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "serpent.h"

enum { SPACE = 1 << 16 };

static uint8_t space[5][SPACE + 1];
static uint8_t *const key_bytes = space[0] + 1, *const iv = space[1] + 1, *const text = space[2] + 1;
static uint8_t *const out = space[3] + 1, *const answer = space[4] + 1;
static uint32_t features;

static size_t read_hex(char **line, uint8_t *bytes)
{
    char *digit = strchr(*line, 'x') + 1;
    size_t length = 0;

    for (; digit[0] > ' '; digit += 2)
        bytes[length++] = (uint8_t)((digit[0] % 16 + digit[0] / 64 * 9) << 4 | (digit[1] % 16 + digit[1] / 64 * 9));
    *line = digit;
    return length;
}

static int set_key(serpent_key *key, const uint8_t *bytes, size_t length)
{
    int status = serpent_set_key(key, bytes, length);

    key->features = features;
    return status;
}

static int passes(char mode, size_t times, size_t key_length, size_t length)
{
    static serpent_key key, tweak_key;
    size_t step;

    if (mode == 'x' || mode == 'y') {
        key_length /= 2;
        set_key(&tweak_key, key_bytes + key_length, key_length);
    }
    if (set_key(&key, key_bytes, key_length) != 0)
        return key_length > 32;
    switch (mode) {
    case 'x':
    case 'y':
        if ((mode == 'x' ? serpent_xts_encrypt : serpent_xts_decrypt)(&key, &tweak_key, iv, text, out, length) != 0)
            return 0;
        break;
    case 'c':
        memcpy(out + times, text, length);
        serpent_ctr(&key, iv, out, out, times + length);
        memmove(out, out + times, length);
        break;
    case 'w':
    case 'v':
        for (step = 0; step < times; step++)
            memcpy(out + step * length, text, length);
        (mode == 'w' ? serpent_ecb_encrypt : serpent_ecb_decrypt)(&key, out, out, times * length / 16);
        if (memcmp(out, out + length, (times - 1) * length) != 0)
            return 0;
        break;
    case 'E':
        for (step = 0; step < times; step++) {
            uint8_t before[16];

            memcpy(before, iv, 16);
            serpent_cbc_encrypt(&key, iv, text, out, 1);
            memcpy(text, before, 16);
        }
        break;
    case 'D':
        for (step = 0; step < times; step++)
            serpent_cbc_decrypt(&key, iv, step ? out : text, out, 1);
        break;
    default:
        for (step = 0; step < times; step++)
            (mode == 'e' ? serpent_ecb_encrypt : serpent_ecb_decrypt)(&key, step ? out : text, out, length / 16);
    }
    return key_length <= 32 && memcmp(out, answer, length) == 0;
}

int main(int count, char **arguments)
{
    static char line[SPACE];
    unsigned long lines = 0;

    if (count != 2 || serpent_self_test() != 0)
        return 1;
    features = (uint32_t)atol(arguments[1]);
    for (; fgets(line, sizeof line, stdin); lines++) {
        char *rest;
        size_t times = strtoul(line + 1, &rest, 10), key_length = read_hex(&rest, key_bytes), length;

        read_hex(&rest, iv);
        length = read_hex(&rest, text);
        if (read_hex(&rest, answer) != length || !passes(line[0], times, key_length, length))
            fputs(line, stdout);
    }
    printf("%lu lines\n", lines);
    return 0;
}

/* Drives a generated library. Each line of input is: MODE TIMES xKEY xIV xTEXT, in hex after the x.
 * Modes e and d apply ECB so many times over. E and D are the steps of the AES submission's CBC Monte Carlo test.
 * Keys and texts are kept at odd addresses, and every other step works in place.
 */
#include <stdio.h>
#include <string.h>

#include "serpent.h"

static size_t read_hex(uint8_t *bytes)
{
    static char text[4096];
    size_t length = 0;
    unsigned byte;

    if (scanf(" %4095s", text) == 1)
        while (sscanf(text + 1 + 2 * length, "%2x", &byte) == 1)
            bytes[length++] = (uint8_t)byte;
    return length;
}

static void mix(uint8_t *to, const uint8_t *from)
{
    int i;

    for (i = 0; i < 16; i++)
        to[i] ^= from[i];
}

int main(void)
{
    static uint8_t space[4][2050];
    uint8_t *key_bytes = space[0] + 1, *iv = space[1] + 1, *text = space[2] + 1, *out = space[3] + 1;
    serpent_key key;
    char mode;
    int times, step;

    if (serpent_self_test() != 0)
        return 1;
    while (scanf(" %c %d", &mode, &times) == 2) {
        size_t key_length = read_hex(key_bytes), length, i;

        read_hex(iv);
        length = read_hex(text);
        if (serpent_set_key(&key, key_bytes, key_length) != 0)
            length = 0, times = 0;
        for (step = 0; step < times; step++) {
            if (mode == 'E') {
                mix(text, iv);
                serpent_ecb_encrypt(&key, text, out, 1);
                memcpy(text, iv, 16);
                memcpy(iv, out, 16);
            } else if (mode == 'D') {
                serpent_ecb_decrypt(&key, text, out, 1);
                mix(out, iv);
                memcpy(iv, text, 16);
                memcpy(text, out, 16);
            } else {
                (mode == 'e' ? serpent_ecb_encrypt : serpent_ecb_decrypt)(&key, step ? out : text, out, length / 16);
            }
        }
        for (i = 0; i < length; i++)
            printf("%02x", out[i]);
        puts("");
    }
    return 0;
}

#include <stdio.h>
#include "aes.h"

int makeKey(keyInstance *key, BYTE direction, int keyLen, char *keyMaterial)
{
    WORD L[8] = {0};
    unsigned byte;
    int i;

    if (key->blockLen != 128)
        return BAD_KEY_MAT;
    for (i = 0; i < keyLen / 8; i++) {
        if (sscanf(keyMaterial + 2 * i, "%2x", &byte) != 1)
            return BAD_KEY_MAT;
        L[i / 4] |= (WORD)byte << 8 * (i % 4);
    }
    key->direction = direction;
    key->keyLen = keyLen;
    expand(L, keyLen / 32, key->S);
    return TRUE;
}

int cipherInit(cipherInstance *cipher, BYTE mode, char *IV)
{
    printf("cipherInit: mode %d\n", mode);
    cipher->mode = mode;
    return TRUE;
}

/* Lengths are in bits. */
static int run(cipherInstance *cipher, keyInstance *key, int direction, BYTE *input, int bits, BYTE *output)
{
    int block, i;

    if (cipher->mode != MODE_ECB || key->direction != direction)
        return BAD_CIPHER_STATE;
    for (block = 0; block < bits / 128; block++) {
        WORD x[4] = {0};

        for (i = 0; i < 16; i++)
            x[i / 4] |= (WORD)*input++ << 8 * (i % 4);
        direction == DIR_ENCRYPT ? forward(x, key->S) : backward(x, key->S);
        for (i = 0; i < 16; i++)
            *output++ = x[i / 4] >> 8 * (i % 4);
    }
    return bits;
}

int blockEncrypt(cipherInstance *cipher, keyInstance *key, BYTE *input, int inputLen, BYTE *outBuffer)
{
    return run(cipher, key, DIR_ENCRYPT, input, inputLen, outBuffer);
}

int blockDecrypt(cipherInstance *cipher, keyInstance *key, BYTE *input, int inputLen, BYTE *outBuffer)
{
    return run(cipher, key, DIR_DECRYPT, input, inputLen, outBuffer);
}

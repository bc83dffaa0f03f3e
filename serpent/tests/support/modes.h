/* One way to call every mode, for the test programs. */
#include "serpent.h"

enum { ECB_ENCRYPT, ECB_DECRYPT, CBC_ENCRYPT, CBC_DECRYPT, CTR, XTS_ENCRYPT, XTS_DECRYPT, MODES };

/* The modes from CTR on take a partial block too. */
static int call(int mode, const serpent_key keys[2], uint8_t *iv, const uint8_t *in, uint8_t *out, size_t bytes)
{
    switch (mode) {
    case ECB_ENCRYPT:
        serpent_ecb_encrypt(keys, in, out, bytes / 16);
        return 0;
    case ECB_DECRYPT:
        serpent_ecb_decrypt(keys, in, out, bytes / 16);
        return 0;
    case CBC_ENCRYPT:
        serpent_cbc_encrypt(keys, iv, in, out, bytes / 16);
        return 0;
    case CBC_DECRYPT:
        serpent_cbc_decrypt(keys, iv, in, out, bytes / 16);
        return 0;
    case CTR:
        serpent_ctr(keys, iv, in, out, bytes);
        return 0;
    case XTS_ENCRYPT:
        return serpent_xts_encrypt(keys, keys + 1, iv, in, out, bytes);
    default:
        return serpent_xts_decrypt(keys, keys + 1, iv, in, out, bytes);
    }
}

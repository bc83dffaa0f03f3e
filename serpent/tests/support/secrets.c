/* Under valgrind, any branch or address that depends on the key or the text is reported. */
#include <valgrind/memcheck.h>

#include "serpent.h"

int main(void)
{
    uint8_t bytes[32] = {0}, text[48] = {0};
    serpent_key key;
    size_t length;

    VALGRIND_MAKE_MEM_UNDEFINED(bytes, sizeof bytes);
    VALGRIND_MAKE_MEM_UNDEFINED(text, sizeof text);
    for (length = 0; length <= 32; length++) {
        serpent_set_key(&key, bytes, length);
        serpent_ecb_encrypt(&key, text, text, 3);
        serpent_ecb_decrypt(&key, text, text, 3);
    }
    return 0;
}

/* A program of the package's own, which calls makeKey() and is no part of the cipher. */
#include <conio.h>
#include "aes.h"

main()
{
    keyInstance key;

    return makeKey(&key, DIR_ENCRYPT, 128, "00000000000000000000000000000000") != TRUE;
}

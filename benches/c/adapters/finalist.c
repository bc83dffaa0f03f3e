/* Enters one of the finalists in C. */
#include "cipher.h"

const struct contestant bench_contestants[] = {CONTESTANT, END_OF_CONTESTANTS};

const char *bench_version(void)
{
    return "";
}

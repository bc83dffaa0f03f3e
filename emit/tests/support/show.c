#include <stdint.h>
#include <stdio.h>

/* Runs a generated function in place, and prints its six outputs. */
static void show(void (*function)(uint32_t *), uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    uint32_t x[6] = {a, b, c, d, 0, 0};
    int i;

    function(x);
    for (i = 0; i < 6; i++)
        printf("%lx\n", (unsigned long)x[i]);
}

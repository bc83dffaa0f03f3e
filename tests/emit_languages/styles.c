/* Makes sbox_cN out of every style of circuit N. Where two styles disagree, it spoils the word after the array. */
#include <string.h>

static word r[128];

static void compare(word *x, const word *y0, const word *y1, const word *y2, const word *y3)
{
    if (memcmp(y0, x, sizeof *x) || memcmp(y1, x + 1, sizeof *x) || memcmp(y2, x + 2, sizeof *x) || memcmp(y3, x + 3, sizeof *x))
        memset(x + 4, 0xff, sizeof *x);
}

#define STYLES(n, IN_PLACE, PINNED, o0, o1, o2, o3) \
    static void sbox_c##n(word *x) \
    { \
        word in[4], x0 = x[0], x1 = x[1], t0 = x[2], t1 = x[3]; \
        memcpy(in, x, sizeof in); \
        array_c##n(x); \
        /* Every output is another input, in variables with the names that a macro might use for its own. */ \
        M_C##n(x0, x1, t0, t1, t1, t0, x0, x1); \
        compare(x, &t1, &t0, &x0, &x1); \
        /* The outputs y and z go over the inputs that are passed by value. */ \
        memcpy(r, in, sizeof in); \
        ports_c##n(&r[0], r[1], r[2], &r[3], &r[2], &r[1]); \
        compare(x, &r[3], &r[2], &r[0], &r[1]); \
        memcpy(r, in, sizeof in); \
        IN_PLACE; \
        compare(x, &r[o0], &r[o1], &r[o2], &r[o3]); \
        memcpy(r, in, sizeof in); \
        PINNED; \
        compare(x, &r[1], &r[3], &r[2], &r[0]); \
    }

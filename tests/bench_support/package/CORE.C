#include "aes.h"

#define ROTL(x, n) ((x) << ((n) & 31) | (x) >> (-(n) & 31))
#define F(x) ROTL(x * (2 * x + 1), 5)

expand(WORD *L, int words, WORD *S)
{
    WORD a = 0, b = 0;
    int i;

    for (i = 0; i < 44; i++)
        S[i] = 0xb7e15163 + i * 0x9e3779b9;
    for (i = 0; i < 132; i++) {
        a = S[i % 44] = ROTL(S[i % 44] + a + b, 3);
        b = L[i % words] = ROTL(L[i % words] + a + b, a + b);
    }
    return ++keys_made;
}

forward(WORD *x, WORD *S)
{
    int i;

    x[1] += S[0], x[3] += S[1];
    for (i = 2; i < 42; i += 2) {
        WORD t = F(x[1]), u = F(x[3]), a = ROTL(x[0] ^ t, u) + S[i];

        x[0] = x[1], x[1] = ROTL(x[2] ^ u, t) + S[i + 1], x[2] = x[3], x[3] = a;
    }
    x[0] += S[42], x[2] += S[43];
    return 0;
}

backward(WORD *x, WORD *S)
{
    int i;

    x[0] -= S[42], x[2] -= S[43];
    for (i = 40; i > 0; i -= 2) {
        WORD t = F(x[0]), u = F(x[2]), a = ROTL(x[3] - S[i], -u) ^ t;

        x[3] = x[2], x[2] = ROTL(x[1] - S[i + 1], -t) ^ u, x[1] = x[0], x[0] = a;
    }
    x[1] -= S[0], x[3] -= S[1];
    return 0;
}

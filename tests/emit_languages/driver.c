/* Follows the definitions of WORD_BYTES and CASES. It needs no C library. */

/* Registers that a function must preserve. Naming them here keeps the compiler from using them. */
#if defined(CHECK_SAVED) && defined(__x86_64__)
#define SAVED(X) X(rbx, 1) X(rbp, 2) X(r12, 3) X(r13, 4) X(r14, 5) X(r15, 6)
#elif defined(CHECK_SAVED) && defined(__arm__)
#define SAVED(X) X(r4, 1) X(r5, 2) X(r6, 3) X(r7, 4) X(r8, 5) X(r9, 6) X(r10, 7) X(r11, 8)
#else
#define SAVED(X)
#endif
#define DECLARE(name, number) register long saved_##name __asm__(#name);
#define KEEP(name, number) long kept_##name = saved_##name;
#define MARK(name, number) saved_##name = -number;
#define CHECK(name, number) if (saved_##name != -number) fault = 255; saved_##name = kept_##name;
SAVED(DECLARE)

static unsigned char bytes[5][WORD_BYTES] __attribute__((aligned(64)));

/* Each byte holds other inputs than its neighbours, and two passes bring all sixteen to each. */
static int input_at(int position, int pass)
{
    return (position % 8 + 8 * pass + position / 8 * 3) % 16;
}

static void fill(int pass)
{
    for (int position = 0; position < 8 * WORD_BYTES; position++)
        for (int bit = 0; bit < 5; bit++) {
            unsigned char *byte = &bytes[bit][position / 8];
            *byte = (unsigned char)(*byte >> 1 | (input_at(position, pass) >> bit & 1) << 7);
        }
}

/* The fifth word must stay zero. */
static int differs(const char *table, int pass)
{
    for (int position = 0; position < 8 * WORD_BYTES; position++) {
        int digit = table[input_at(position, pass)], output = 0;
        for (int bit = 0; bit < 5; bit++)
            output |= (bytes[bit][position / 8] >> position % 8 & 1) << bit;
        if (output != (digit <= '9' ? digit - '0' : digit - 'a' + 10))
            return 1;
    }
    return 0;
}

int main(void)
{
    int fault = 0;
    SAVED(KEEP)
    SAVED(MARK)
    for (int pass = 0; pass < 2; pass++) {
#define CASE(number, table) fill(pass); sbox_c##number((void *)bytes); if (differs(table, pass)) fault = number + 1;
        CASES
    }
    SAVED(CHECK)
    return fault;
}

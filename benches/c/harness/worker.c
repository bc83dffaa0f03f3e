/* Runs one contestant in a process of its own, so that a crash harms no other. It measures and reports; the caller judges.
 *
 *   worker list                                the counter, the processor, the version, then a line for each contestant
 *   worker NUMBER CPU SECONDS COMMAND...       a line for each command, each of which may take so many seconds
 *
 *   apply encrypt|decrypt TIMES KEY TEXT       the text after so many passes, in hex
 *   chain KEY BLOCK                            encrypts the block CHAIN times, and prints the first and the last result
 *   agree BLOCKS                               whether one call on so many blocks agrees with that chain
 *   time OPERATION BITS BLOCKS REPEATS counter|undisturbed|processor empty|null SAMPLES MICROSECONDS
 *                                              the ticks in a core cycle, the repeats in a sample, the baseline,
 *                                              then each sample
 */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "clock.h"
#include "contestant.h"

#define MAX_BLOCKS 32768
#define MAX_SAMPLES 1000
#define CHAIN 1000
#define KEYS 64
#define WARM_UP_NS 100000
/* A sample shorter than this, in ticks, cannot hold another process's turn. */
#define TURN_TICKS 20000
#define LONG_SAMPLE_TICKS 100000

static const struct contestant *self;
static char **words;
static FILE *answers;
static uint8_t *input, *output, *key_space;
static uint8_t masters[KEYS][32], chain[CHAIN + 1][16], chain_key[32];
static unsigned chain_bits;

static void give_up(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

static const char *word(void)
{
    if (!*words)
        give_up("a command is cut short");
    return *words++;
}

static unsigned long number(unsigned long most)
{
    unsigned long value = strtoul(word(), NULL, 10);

    if (value > most)
        give_up("a number is too large");
    return value;
}

static size_t read_hex(uint8_t *bytes, size_t room)
{
    const char *text = word();
    size_t length = 0;

    while (length < room && sscanf(text + 2 * length, "%2hhx", &bytes[length]) == 1)
        length++;
    return length;
}

static void print_hex(const uint8_t *bytes, size_t length)
{
    while (length--)
        fprintf(answers, "%02x", *bytes++);
}

static void set_key(const struct contestant *who, const uint8_t *master, unsigned bits, enum direction direction)
{
    if (who->set_key(master, bits, key_space, direction) != 0)
        give_up("it refuses a key");
}

static void apply(void)
{
    enum direction direction = strcmp(word(), "encrypt") ? DECRYPTION : ENCRYPTION;
    unsigned long times = number(1000000);
    uint8_t master[32];
    size_t length;

    set_key(self, master, 8 * (unsigned)read_hex(master, sizeof master), direction);
    length = read_hex(output, 16 * MAX_BLOCKS);
    while (times--)
        (direction == ENCRYPTION ? self->encrypt : self->decrypt)(output, length / 16, key_space, output);
    print_hex(output, length);
}

/* One block at a time, and in place as the chained measurement is. */
static void make_chain(void)
{
    const struct contestant *ecb = self->traits & COUNTER ? self - 1 : self;
    int step;

    chain_bits = 8 * (unsigned)read_hex(chain_key, sizeof chain_key);
    read_hex(chain[0], 16);
    set_key(ecb, chain_key, chain_bits, ENCRYPTION);
    memcpy(output, chain[0], 16);
    for (step = 1; step <= CHAIN; step++) {
        ecb->encrypt(output, 1, key_space, output);
        memcpy(chain[step], output, 16);
    }
    print_hex(chain[1], 16);
    fputc(' ', answers);
    print_hex(chain[CHAIN], 16);
}

/* What block `position` must become, given that the chain is right. */
static void expect(enum direction direction, size_t position, uint8_t *block)
{
    int i;

    if (!(self->traits & COUNTER)) {
        memcpy(block, chain[position % CHAIN + (direction == ENCRYPTION)], 16);
        return;
    }
    memset(block, 0, 16);
    block[14] = (uint8_t)(position >> 8);
    block[15] = (uint8_t)position;
    self[-1].encrypt(block, 1, key_space, block);
    for (i = 0; i < 16; i++)
        block[i] ^= input[16 * position + i];
}

static int agrees(enum direction direction, size_t blocks)
{
    uint8_t expected[16];
    size_t position;

    for (position = 0; position < blocks; position++)
        memcpy(input + 16 * position, chain[position % CHAIN + (direction == DECRYPTION)], 16);
    memset(output, 0, 16 * blocks + 16);
    set_key(self, chain_key, chain_bits, direction);
    (direction == ENCRYPTION ? self->encrypt : self->decrypt)(input, blocks, key_space, output);
    for (position = 0; position < blocks; position++) {
        expect(direction, position, expected);
        if (memcmp(output + 16 * position, expected, 16))
            return 0;
    }
    /* Nothing may be written past the end. */
    memset(expected, 0, 16);
    return !memcmp(output + 16 * blocks, expected, 16);
}

static void agree(void)
{
    size_t blocks = number(MAX_BLOCKS);

    if (!agrees(ENCRYPTION, blocks))
        fputs("encrypts", answers);
    else if (self->decrypt && !agrees(DECRYPTION, blocks))
        fputs("decrypts", answers);
    else
        fputs("ok", answers);
}

/* Aoki and Lipmaa's null function: the loop over the blocks, and nothing in it. */
static void null_function(const uint8_t *in, size_t blocks, void *key, uint8_t *out)
{
    (void)in, (void)key, (void)out;
    for (; blocks > 0; blocks--)
        __asm__ __volatile__("" : "+r"(blocks));
}

struct job {
    /* Either may be NULL. */
    key_function *set_key;
    block_function *process;
    enum direction direction;
    unsigned bits;
    const uint8_t *in;
    size_t blocks;
    unsigned long repeats;
    int processor_time;
};

/* Not inlined, so that the baseline and the contestant are called by the same instructions. */
static __attribute__((noinline)) uint64_t sample(const struct job *job)
{
    static unsigned turn;
    unsigned long left = job->repeats;
    uint64_t start = job->processor_time ? nanoseconds(CLOCK_PROCESS_CPUTIME_ID) : ticks();

    while (left--) {
        if (job->set_key)
            job->set_key(masters[turn++ % KEYS], job->bits, key_space, job->direction);
        if (job->process)
            job->process(job->in, job->blocks, key_space, output);
    }
    return (job->processor_time ? nanoseconds(CLOCK_PROCESS_CPUTIME_ID) : ticks()) - start;
}

static long switches(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}

/* NIST turned interrupts off. The nearest that a process can do is to take a sample again if it lost the processor.
 * On a busy machine a long sample always does, so of the second try only the share that the process had is counted.
 */
static uint64_t undisturbed_sample(const struct job *job, long *seen)
{
    uint64_t time = sample(job), own, wall;
    long before = *seen;

    if (time < TURN_TICKS || (*seen = switches()) == before)
        return time;
    own = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    wall = nanoseconds(CLOCK_MONOTONIC);
    time = sample(job);
    wall = nanoseconds(CLOCK_MONOTONIC) - wall;
    own = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - own;
    *seen = switches();
    return own < wall ? (uint64_t)((double)time * (double)own / (double)wall) : time;
}

/* Fills the caches and wakes the vector units. Cuts the repeats if one sample would outlast the budget, and raises
 * them if the clock is too coarse.
 */
static void warm_up(struct job *job, uint64_t budget)
{
    struct job brief = *job;
    uint64_t start = nanoseconds(CLOCK_MONOTONIC), last = start, quickest = UINT64_MAX;

    brief.repeats = 1;
    brief.blocks = job->blocks < 1024 ? job->blocks : 1024;
    brief.processor_time = 0;
    while (last - start < WARM_UP_NS) {
        uint64_t before = last;

        sample(&brief);
        last = nanoseconds(CLOCK_MONOTONIC);
        quickest = last - before < quickest ? last - before : quickest;
    }
    if (job->repeats * quickest > budget)
        job->repeats = (unsigned long)(budget / quickest + 1);
#if SHORTEST_SAMPLE_NS
    while (sample(job) < SHORTEST_SAMPLE_NS || sample(job) < SHORTEST_SAMPLE_NS)
        job->repeats *= 2;
#endif
}

static uint64_t baseline(struct job job, int with_null_function)
{
    uint64_t least = UINT64_MAX;
    int attempt;

    job.set_key = NULL;
    job.process = null_function;
    if (!with_null_function)
        job.repeats = 0;
    for (attempt = 0; attempt < 16; attempt++) {
        uint64_t time = sample(&job);

        least = time < least ? time : least;
    }
    return least;
}

static void time_job(void)
{
    static uint64_t samples[MAX_SAMPLES];
    const char *operation = word(), *clock;
    struct calibration speed = {UINT64_MAX, UINT64_MAX};
    struct job job;
    unsigned long wanted, taken = 0, i;
    uint64_t overhead, budget, deadline;
    int with_null_function;
    long seen;

    job.direction = strstr(operation, "decrypt") ? DECRYPTION : ENCRYPTION;
    job.set_key = strstr(operation, "key") ? self->set_key : NULL;
    job.in = strstr(operation, "chained") ? output : input;
    job.bits = (unsigned)number(256);
    job.blocks = number(MAX_BLOCKS);
    job.process = job.blocks == 0 ? NULL : job.direction == ENCRYPTION ? self->encrypt : self->decrypt;
    job.repeats = number(1000000);
    clock = word();
    job.processor_time = !strcmp(clock, "processor");
    with_null_function = !strcmp(word(), "null");
    wanted = number(MAX_SAMPLES);
    budget = 1000 * (uint64_t)number(60000000);

    set_key(self, masters[0], job.bits, job.direction);
    calibrate(&speed, 4);
    warm_up(&job, budget);
    overhead = baseline(job, with_null_function);
    deadline = nanoseconds(CLOCK_MONOTONIC) + budget;
    seen = switches();
    do {
        samples[taken] = strcmp(clock, "undisturbed") ? sample(&job) : undisturbed_sample(&job, &seen);
        /* The core's clock can change within a millisecond. A minimum would seize on a burst that went unseen. */
        if (samples[taken] > LONG_SAMPLE_TICKS)
            calibrate(&speed, 1);
    } while (++taken < wanted && nanoseconds(CLOCK_MONOTONIC) < deadline);
    calibrate(&speed, 4);

    fprintf(answers, "%.6f %lu %llu", ticks_per_cycle(&speed), job.repeats, (unsigned long long)overhead);
    for (i = 0; i < taken; i++)
        fprintf(answers, " %llu", (unsigned long long)samples[i]);
}

static void fill_at_random(uint8_t *bytes, size_t length)
{
    static uint64_t state = 0x9e3779b97f4a7c15u;

    for (; length > 0; length -= 8, bytes += 8) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        memcpy(bytes, &state, 8);
    }
}

/* The three areas start at different places within a page, so that stores to one do not hold up loads from another. */
static void allocate(void)
{
    const size_t text = 16 * MAX_BLOCKS + 4096;
    void *space;

    if (posix_memalign(&space, 4096, 2 * text + 1024 + KEY_SPACE) != 0)
        give_up("out of memory");
    input = space;
    output = input + text + 2048;
    key_space = input + 2 * text + 1024;
    fill_at_random(input, 2 * text);
    fill_at_random(masters[0], sizeof masters);
    memset(key_space, 0, KEY_SPACE);
}

#ifdef __linux__
static int current_processor(void)
{
    return sched_getcpu();
}

static void pin(int processor)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(processor, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        give_up("it cannot be pinned to that processor");
}
#else
static int current_processor(void)
{
    return -1;
}

static void pin(int processor)
{
    (void)processor;
    give_up("this system cannot pin a thread");
}
#endif

static int list(void)
{
    fprintf(answers, "%s\n%d\n%s\n", COUNTER_NAME, current_processor(), bench_version());
    for (self = bench_contestants; self->cipher; self++)
        fprintf(answers, "%s %u %d\n", self->cipher, self->traits, self->decrypt != NULL);
    return 0;
}

int main(int count, char **arguments)
{
    const struct rlimit no_core_file = {0, 0};
    unsigned seconds;
    int processor;

    /* What a contestant prints must not be taken for an answer. */
    answers = fdopen(dup(STDOUT_FILENO), "w");
    if (!answers || !freopen("/dev/null", "w", stdout))
        give_up("cannot set the output aside");
    setrlimit(RLIMIT_CORE, &no_core_file);
    if (count == 2)
        return list();

    words = arguments + 1;
    self = &bench_contestants[number(100)];
    processor = atoi(word());
    if (processor >= 0)
        pin(processor);
    seconds = (unsigned)number(3600);
    alarm(seconds);
    if (self->prepare && self->prepare(self) != 0) {
        fputs("absent\n", answers);
        return 0;
    }
    allocate();
    while (*words) {
        const char *command = word();

        alarm(seconds);
        if (!strcmp(command, "apply"))
            apply();
        else if (!strcmp(command, "chain"))
            make_chain();
        else if (!strcmp(command, "agree"))
            agree();
        else if (!strcmp(command, "time"))
            time_job();
        else
            give_up("an unknown command");
        fputc('\n', answers);
    }
    return 0;
}

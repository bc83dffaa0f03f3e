/* The counter, the clocks, and how long a core cycle is. */
#include <stdint.h>
#include <time.h>

static uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#if (defined __x86_64__ || defined __i386__) && !defined BENCH_NO_TSC
#define COUNTER_NAME "tsc"
#define SHORTEST_SAMPLE_NS 0

/* The papers serialise with cpuid, which in a virtual machine leaves for the hypervisor and takes microseconds. */
static uint64_t ticks(void)
{
    uint32_t low, high;

    __asm__ __volatile__("lfence\n\trdtsc\n\tlfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
#else
#define COUNTER_NAME "nanoseconds"
/* Such a clock may step by 40 ns or more, so a short operation is repeated until it has lasted this long. */
#define SHORTEST_SAMPLE_NS 20000

static uint64_t ticks(void)
{
    return nanoseconds(CLOCK_MONOTONIC);
}
#endif

#define CHAIN_ADDITIONS 16384
#define FOUR_TIMES(step) step step step step

/* The ticks that so many dependent additions take, at one core cycle each. The addend is hidden, because some cores
 * add small constants in no time at all.
 */
static uint64_t time_additions(unsigned additions)
{
    size_t sum = 0, addend = 1;
    uint64_t start = ticks();

    __asm__ __volatile__("" : "+r"(sum), "+r"(addend));
    for (; additions > 0; additions -= 64) {
        FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(sum += addend; __asm__ __volatile__("" : "+r"(sum), "+r"(addend));)))
    }
    return ticks() - start;
}

/* The fastest that the core has been seen to run. A disturbed chain only reads long, so the least is the best. */
struct calibration {
    uint64_t chain, empty;
};

static void calibrate(struct calibration *best, int attempts)
{
    while (attempts--) {
        uint64_t chain = time_additions(CHAIN_ADDITIONS), empty = time_additions(0);

        best->chain = chain < best->chain ? chain : best->chain;
        best->empty = empty < best->empty ? empty : best->empty;
    }
}

static double ticks_per_cycle(const struct calibration *best)
{
    return (double)(best->chain - best->empty) / CHAIN_ADDITIONS;
}

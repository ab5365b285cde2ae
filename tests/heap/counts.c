/* What a warp's malloc and free cost in memory operations, as the doubles count them. It runs the
 * kernels of the GPU benchmark, in which each thread makes one call. */
#include <doubles/control.h>
#include <stdio.h>
#include <sys/param.h>

#include "rig.h"

extern const char heap_kernels[];

enum {
    MIXED = 0,
    GROUP_SIZE = 256,
    FULL_STRIDE = 18, /* in a heap that is 90% full, every 18th block is 5% of it */
    STIRS = 8
};

typedef struct {
    const char *state;
    uint32_t size;
    char size_name[16];
    mc_heap *heap;
    uint64_t *slots;
    size_t threads;
} row;

/* `step` is the distance between the threads' slots, or the seed of "stir". */
static void run(const row *self, const char *kernel, size_t threads, uint32_t step)
{
    RIG_LAUNCH(kernel, howmany(threads, GROUP_SIZE), GROUP_SIZE, self->heap, NULL, self->slots,
               threads, step, self->size);
    BENCH_OK(mc_queue_wait(rig_queue));
}

static void count(const row *self, const char *kernel, size_t threads, uint32_t stride)
{
    mc_doubles_take_counters();
    run(self, kernel, threads, stride);
    mc_doubles_counters sums = mc_doubles_take_counters();
    BENCH_CHECK(sums.atomic_instructions > 0);
    double warps = (double)howmany(threads, 32);
    printf("%-6s %-7s %-7s %6.0f %8.2f %8.2f %8.2f %8.2f %8.2f %8.2f %8.3f\n", self->state,
           self->size_name, kernel[0] == 'f' ? "malloc" : "free", warps,
           (double)sums.atomic_instructions / warps, (double)sums.volatile_instructions / warps,
           (double)sums.fence_instructions / warps, (double)sums.collective_instructions / warps,
           (double)sums.atomic_lines / warps, (double)sums.volatile_lines / warps,
           (double)sums.hottest_line_atomics / warps);
}

static void cold(const row *self)
{
    count(self, "fill", self->threads, 1);
    count(self, "drain", self->threads, 1);
}

static void warm(const row *self)
{
    run(self, "fill", self->threads, 1);
    run(self, "drain", self->threads, 1);
    cold(self);
}

/* Simulating millions of small blocks takes too long, so large ones make up what is missing. */
static void full(const row *self)
{
    run(self, "fill", self->threads, 1);
    double each = (double)rig_figure(self->heap, MC_HEAP_LIVE_BYTES) / (double)self->threads;
    BENCH_OK(mc_heap_reset(self->heap));
    double goal = 0.9 * (double)rig_figure(self->heap, MC_HEAP_CAPACITY);
    size_t threads = MIN(self->threads / 2, (size_t)(goal / each) / FULL_STRIDE);

    row ballast = *self;
    ballast.size = MIB;
    run(&ballast, "fill", (size_t)(goal - each * (double)(threads * FULL_STRIDE)) / MIB, 1);
    run(self, "fill", threads * FULL_STRIDE, 1);
    count(self, "drain", threads, FULL_STRIDE);
    count(self, "fill", threads, FULL_STRIDE);
}

static void churn(const row *self)
{
    run(self, "fill", self->threads, 1);
    for (uint32_t seed = 1; seed <= STIRS; seed++)
        run(self, "stir", self->threads, seed);
    count(self, "drain", self->threads / 2, 2);
    count(self, "fill", self->threads / 2, 2);
}

static void print_rows(row *self, const char *state, void (*scenario)(const row *))
{
    static const uint32_t sizes[] = {16, 256, 1050, 8192, MIXED};
    self->state = state;
    for (size_t i = 0; i < BENCH_COUNT(sizes); i++) {
        char label[32];
        self->size = sizes[i];
        snprintf(self->size_name, sizeof self->size_name, sizes[i] ? "%u B" : "mixed", sizes[i]);
        snprintf(label, sizeof label, "%s %s", state, self->size_name);
        if (!bench_selected(label)) continue;
        BENCH_OK(mc_heap_reset(self->heap));
        scenario(self);
        BENCH_CHECK(rig_figure(self->heap, MC_HEAP_FAILED_MALLOCS) == 0);
        BENCH_OK(mc_heap_check(self->heap));
    }
}

int main(int argc, char **argv)
{
    bench_start(argc, argv,
                "Counts the memory operations of malloc and free on the simulated GPU, on the\n"
                "rows named cold, warm, full and churn, such as \"full 256 B\".",
                NULL);
    mc_doubles_set_schedule(MC_DOUBLES_CONVERGED);
    rig_start(heap_kernels, "-DWITH_MC_HEAP");
    row self = {.heap = rig_heap(1024 * MIB), .threads = bench_quick ? 256 : 32768};
    self.slots = rig_memory(self.threads * FULL_STRIDE * sizeof *self.slots);

    puts("Per warp, in a heap of 1 GiB. Counted in simulation, not timed on a GPU.\n"
         "Instructions: atomics, volatile loads and stores, fences, votes and shuffles.\n"
         "128-byte lines: of the atomics, of the volatile accesses; atomics on the hottest one.\n");
    printf("%-22s %6s %8s %8s %8s %8s %8s %8s %8s\n", "", "warps", "atomics", "volatile", "fences",
           "votes", "a. lines", "v. lines", "hottest");
    print_rows(&self, "cold", cold);
    print_rows(&self, "warm", warm);
    print_rows(&self, "full", full);
    print_rows(&self, "churn", churn);

    rig_free(self.slots);
    BENCH_OK(mc_heap_destroy(self.heap));
    rig_stop();
    return 0;
}

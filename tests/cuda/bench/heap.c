/* The heap on a GPU, beside CUDA's malloc and beside the floor of one atomicAdd per warp.
 *
 * Each thread makes one call, and blocks are not touched while the clock runs. CUDA's malloc can
 * take minutes for a million threads, so it gets as many as it serves in a moment; that flatters
 * it, since it slows down as its heap fills. Its heap can be neither reset nor resized, so it has
 * no cold and no full figure. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "heap_rig.h"

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

enum {
    MIXED = 0,
    MIXED_MEAN = 1363, /* 1.5 x 16 x 511 / 9, by size_of in heap_kernels.cu */
    FULL_STRIDE = 18,  /* in a heap that is 90% full, every 18th block is 5% of it */
    STIRS = 50,
    FEW_THREADS = 256
};

typedef enum { COLD, WARM, FULL, CHURNED } heap_state;

typedef struct {
    const char *name;
    const char *title;
    heap_state state;
    const char *timed;
} scenario;

static const scenario scenarios[] = {
    {"cold malloc", "Cold: ns per malloc in a new heap", COLD, "fill"},
    {"warm malloc", "Warm: ns per malloc in a heap that was filled and emptied", WARM, "fill"},
    {"warm free", "Warm: ns per free", WARM, "drain"},
    {"full malloc", "90% full: ns per malloc, into scattered holes of 5% in all", FULL, "fill"},
    {"full free", "90% full: ns per free, of every 18th block", FULL, "drain"},
    {"churn", "Churn: ns per free and malloc, after 50 rounds that replace half", CHURNED,
     "replace"},
};

static const uint32_t sizes[] = {16, 48, 64, 256, 1024, 1050, 4096, 8192, MIXED};
static const uint32_t quick_sizes[] = {1050, MIXED};
static const char *const columns[ALLOCATOR_COUNT] = {"mc-runtime", "CUDA malloc", "atomicAdd"};

static size_t most_heap_bytes, cuda_heap_bytes;
static bool ours_refused; /* fails the run, once all rows are printed */

/* One allocator in one row. Between samples, all its `blocks` are live. */
typedef struct {
    rig rig;
    size_t blocks; /* 0 if it takes no part */
    uint32_t stride;
} entrant;

typedef struct {
    const scenario *scenario;
    entrant entrants[ALLOCATOR_COUNT];
} row;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t mean_size(uint32_t size)
{
    return size == MIXED ? MIXED_MEAN : size;
}

/* How many times larger the heap is than what the timed threads ask for. */
static size_t room_for(heap_state state)
{
    return state == FULL ? 20 : 2;
}

static size_t thread_count(heap_state state, uint32_t size)
{
    return least(bench_quick ? FEW_THREADS : 1000000,
                 most_heap_bytes / room_for(state) / mean_size(size));
}

/* Quadruples the threads until one fill takes 20 ms, or half of the heap. */
static size_t threads_for_cuda_malloc(const rig *self, size_t most)
{
    most = least(most, cuda_heap_bytes / 2 / (mean_size(self->size) + 64));
    for (size_t threads = least(FEW_THREADS, most);; threads = least(4 * threads, most)) {
        double nanoseconds = rig_run(self, "fill", threads, 1) * (double)threads;
        rig_run(self, "drain", threads, 1);
        if (threads == most || nanoseconds > 20e6) return threads;
    }
}

/* By usable sizes, which a trial shows. */
static size_t blocks_to_fill_nine_tenths(const rig *self, size_t threads)
{
    uint64_t bytes;
    uint64_t capacity;
    rig_run(self, "fill", threads, 1);
    BENCH_OK(mc_heap_get(self->heap, MC_HEAP_LIVE_BYTES, &bytes));
    BENCH_OK(mc_heap_get(self->heap, MC_HEAP_CAPACITY, &capacity));
    rig_run(self, "drain", threads, 1);
    return (size_t)(0.9 * (double)capacity * (double)threads / (double)bytes);
}

static entrant enter(allocator which, heap_state state, uint32_t size)
{
    if (which == CUDA_MALLOC && (state == COLD || state == FULL)) return (entrant){0};
    size_t threads = thread_count(state, size);
    size_t heap_bytes = threads * room_for(state) * mean_size(size) + (state == FULL ? 0 : 8 * MIB);
    entrant self = {.blocks = threads, .stride = state == FULL ? FULL_STRIDE : 1};
    self.rig = rig_open(which, size, threads * room_for(state), which == MC_HEAP ? heap_bytes : 0);

    if (which == CUDA_MALLOC) self.blocks = threads_for_cuda_malloc(&self.rig, threads);
    if (state == FULL) self.blocks = threads * FULL_STRIDE;
    if (state == FULL && which == MC_HEAP)
        self.blocks =
            least(blocks_to_fill_nine_tenths(&self.rig, threads), threads * room_for(FULL));
    rig_run(&self.rig, "fill", self.blocks, 1);

    /* Fewer rounds for CUDA's malloc keep its time bounded, and can only help it. */
    uint32_t stirs = state != CHURNED ? 0 : which == CUDA_MALLOC || bench_quick ? 2 : STIRS;
    for (uint32_t seed = 1; seed <= stirs; seed++)
        rig_run(&self.rig, "stir", self.blocks, seed);
    return self;
}

static double time_once(const scenario *kind, const entrant *self)
{
    size_t threads = self->blocks / self->stride;
    if (kind->state == CHURNED) return rig_run(&self->rig, kind->timed, threads, 1);
    double drain = rig_run(&self->rig, "drain", threads, self->stride);
    if (kind->state == COLD) BENCH_OK(mc_heap_reset(self->rig.heap));
    double fill = rig_run(&self->rig, "fill", threads, self->stride);
    return strcmp(kind->timed, "fill") == 0 ? fill : drain;
}

/* A time with refusals in it would be too good. */
static double sample(void *data, size_t index, size_t round)
{
    (void)round;
    const row *current = data;
    const entrant *self = &current->entrants[index];
    if (!self->blocks) return NAN;
    double nanoseconds = time_once(current->scenario, self);
    uint32_t refused = rig_audit(&self->rig, self->blocks);
    if (refused) printf("  %s refused %u of %zu blocks\n", columns[index], refused, self->blocks);
    ours_refused |= refused && index == MC_HEAP;
    return refused ? NAN : nanoseconds;
}

static void print_row(bench_table *table, const scenario *kind, uint32_t size)
{
    char name[32];
    char label[64];
    snprintf(name, sizeof name, size == MIXED ? "%s mixed" : "%s %u B", kind->name, size);
    if (!bench_selected(name)) return;
    /* A quick run's heap is so small that a part-filled slab for each class takes a tenth of it. */
    if (bench_quick && kind->state == FULL && size == MIXED) return;

    row current = {.scenario = kind};
    for (size_t i = 0; i < ALLOCATOR_COUNT; i++)
        current.entrants[i] = enter((allocator)i, kind->state, size);
    const entrant *ours = &current.entrants[MC_HEAP];
    size_t fewer = current.entrants[CUDA_MALLOC].blocks;
    snprintf(label, sizeof label, fewer ? "%s x%zu (%zu)" : "%s x%zu", name,
             ours->blocks / ours->stride, fewer);
    bench_table_compare(table, label, sample, &current);

    for (entrant *self = current.entrants; self < current.entrants + ALLOCATOR_COUNT; self++) {
        if (!self->blocks) continue;
        rig_run(&self->rig, "drain", self->blocks, 1);
        rig_close(&self->rig);
    }
}

int main(int argc, char **argv)
{
    bench_start(argc, argv,
                "Times malloc and free inside CUDA kernels, on the rows named cold, warm, full\n"
                "and churn. Each label ends with the threads, and those of CUDA's malloc.",
                NULL);
    if (strcmp(mc_device_adapter(bench_device()), "cuda") != 0)
        bench_fail("this needs a CUDA GPU as the default device");
    uint64_t free_bytes;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_FREE_BYTES, &free_bytes));
    most_heap_bytes = least(free_bytes / 2, 32 * GIB);
    cuda_heap_bytes = bench_quick ? 8 * MIB : least(free_bytes / 8, 2 * GIB);
    rig_start(cuda_heap_bytes);

    const uint32_t *chosen = bench_quick ? quick_sizes : sizes;
    size_t size_count = bench_quick ? BENCH_COUNT(quick_sizes) : BENCH_COUNT(sizes);
    for (const scenario *kind = scenarios; kind < scenarios + BENCH_COUNT(scenarios); kind++) {
        bench_table table = {
            .title = kind->title, .columns = columns, .column_count = ALLOCATOR_COUNT};
        for (size_t i = 0; i < size_count; i++)
            print_row(&table, kind, chosen[i]);
        bench_table_end(&table);
    }
    rig_stop();
    if (ours_refused) bench_fail("the heap refused requests that it had room for");
    return 0;
}

/* The host's calls on a heap that is half full, each beside one memcpy of what it has to read. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heap.h"

typedef enum { GET, AVAILABLE, CHECK, WALK, SNAPSHOT, TRANSLATE, GROW, CALLS } call;

typedef struct {
    call call;
    mc_heap *heap;
    size_t size, live_blocks;
    void **blocks; /* as the walk finds them */
    size_t visits;
    char *from, *to; /* for memcpy */
} job;

static bool note_block(void *block, size_t size, void *data)
{
    (void)size;
    job *self = data;
    self->blocks[self->visits++] = block;
    return true;
}

static void walk(job *self)
{
    self->visits = 0;
    BENCH_OK(mc_heap_walk(self->heap, note_block, self));
    BENCH_CHECK(self->visits == self->live_blocks);
}

/* Gives when the part that counts began. */
static double take_snapshot(job *self, mc_heap_snapshot **snapshot, double began)
{
    BENCH_OK(mc_heap_snapshot_create(self->heap, snapshot));
    if (self->call == SNAPSHOT) return began;
    began = bench_seconds();
    for (size_t i = 0; i < self->live_blocks; i++) {
        void *copy;
        BENCH_OK(mc_heap_snapshot_translate(*snapshot, self->blocks[i], &copy));
    }
    return began;
}

/* A page's state takes 4 bytes, its slots 32, and a pointer 8. */
static size_t bytes_read(const job *self)
{
    if (self->call == SNAPSHOT) return self->size / 2;
    if (self->call == TRANSLATE) return self->live_blocks * 8;
    size_t metadata = self->size / 4096 * (self->call <= AVAILABLE ? 4 : 36);
    return metadata + (self->call == WALK ? self->live_blocks * 8 : 0);
}

static double sample_call(void *data, size_t column, size_t round)
{
    (void)round;
    job *self = data;
    mc_heap_snapshot *snapshot = NULL;
    uint64_t figure;
    double began = bench_seconds();
    if (column == 1)
        memcpy(self->to, self->from, bytes_read(self));
    else if (self->call == GET)
        BENCH_CHECK(heap_figure(self->heap, MC_HEAP_LIVE_BLOCKS) == self->live_blocks);
    else if (self->call == AVAILABLE)
        BENCH_OK(mc_heap_available(self->heap, 100, &figure));
    else if (self->call == CHECK)
        BENCH_OK(mc_heap_check(self->heap));
    else if (self->call == WALK)
        walk(self);
    else if (self->call == GROW)
        BENCH_OK(mc_heap_grow(self->heap, heap_figure(self->heap, MC_HEAP_SIZE) + 2 * MIB));
    else
        began = take_snapshot(self, &snapshot, began);
    double seconds = bench_seconds() - began;
    BENCH_OK(mc_heap_snapshot_destroy(snapshot));
    return seconds * 1e6;
}

static void compare_calls(bench_table *table, size_t size)
{
    static const char *const names[CALLS] = {"get",      "available",     "check", "walk",
                                             "snapshot", "translate all", "grow"};
    const size_range range = {"", 4, 1024};
    uint64_t grows;
    BENCH_OK(mc_device_get(bench_device(), MC_DEVICE_PAGE_BYTES, &grows));
    job self = {.size = size, .live_blocks = count_for(range, (double)size / 2)};
    mc_heap_options options = {.size = size, .max_size = grows ? size + 4096 * MIB : 0};
    BENCH_OK(mc_heap_create_with(bench_device(), &options, &self.heap));
    batch blocks = batch_create(self.live_blocks, range, 1);
    malloc_missing(self.heap, &blocks);
    self.blocks = bench_array(self.live_blocks, sizeof *self.blocks);
    self.from = memset(bench_array(size / 2, 1), 1, size / 2);
    self.to = bench_array(size / 2, 1);
    walk(&self);
    for (self.call = 0; self.call < (grows ? CALLS : GROW); self.call++) {
        char label[64];
        snprintf(label, sizeof label, "host %zu MiB %s", size / MIB, names[self.call]);
        bench_table_compare(table, label, sample_call, &self);
    }
    free(self.blocks);
    free(self.from);
    free(self.to);
    batch_destroy(&blocks);
    BENCH_OK(mc_heap_destroy(self.heap));
}

void compare_host_calls(size_t size)
{
    static const char *const columns[] = {"call", "memcpy"};
    bench_table table = {.title = "calls on the host, half full of 4 B to 1 KiB: microseconds",
                         .columns = columns,
                         .column_count = 2};
    if (!bench_selected("host")) return;
    compare_calls(&table, size);
    compare_calls(&table, 10 * size);
}

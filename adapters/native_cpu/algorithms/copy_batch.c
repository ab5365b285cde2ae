/* Batched copies. Threads claim stretches of the list, and then share each long copy among them. */
#include <stdatomic.h>
#include <string.h>

#include "algorithms/jobs.h"
#include "algorithms/shape.h"
#include "tiles.h"

#define COPY_WEIGHT 128 /* what starting a copy costs, in bytes */
#define LONG_COPY ((size_t)1 << 20)

typedef struct {
    const kit_copy_batch_job *job;
    atomic_bool has_long; /* orders nothing */
} batch;

static bool is_worth_sharing(const kit_copy_batch_job *job)
{
    size_t weight = 0;
    for (size_t i = 0; i < job->count && weight < 2 * CPU_PARALLEL_BYTES; i++)
        weight += job->copies[i].size + COPY_WEIGHT;
    return weight >= 2 * CPU_PARALLEL_BYTES;
}

static void copy_short(batch *self, size_t first, size_t end)
{
    const mc_batched_copy *copy = self->job->copies + first, *stop = self->job->copies + end;
    for (; copy < stop; copy++) {
        if (copy->size >= LONG_COPY)
            atomic_store_explicit(&self->has_long, true, memory_order_relaxed);
        else if (copy->size)
            memcpy(copy->to, copy->from, copy->size);
    }
}

static void copy_stretches(void *data, cpu_share *share)
{
    for (size_t first, end; cpu_share_claim(share, &first, &end);)
        copy_short(data, first, end);
}

static void copy_tiles(void *data, cpu_share *share)
{
    const mc_batched_copy *copy = data;
    for (size_t tile, end; cpu_share_claim(share, &tile, &end);) {
        size_t at = tile * CPU_TILE_BYTES;
        memcpy((char *)copy->to + at, (const char *)copy->from + at,
               kit_smaller(end * CPU_TILE_BYTES, copy->size) - at);
    }
}

static void copy_all(void *data)
{
    batch *self = data;
    const kit_copy_batch_job *job = self->job;
    if (is_worth_sharing(job))
        cpu_workers_run(job->count, SIZE_MAX, copy_stretches, self);
    else
        copy_short(self, 0, job->count);
    for (size_t i = 0; self->has_long && i < job->count; i++) {
        mc_batched_copy copy = job->copies[i];
        if (copy.size >= LONG_COPY)
            cpu_workers_run(kit_divide_up(copy.size, CPU_TILE_BYTES), SIZE_MAX, copy_tiles, &copy);
    }
}

mc_status adapter_copy_batch(mc_queue *queue, const kit_copy_batch_job *job)
{
    return cpu_in_turn(queue, copy_all, &(batch){job, false});
}

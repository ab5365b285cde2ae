/* The segmented sort, for any order. The host never reads the offsets, so it queues every kernel
 * that `n` items could need, and those with nothing to do return at once. */
#include "algorithms/sort/plan.h"

extern const char kit_sort_segments_kernels[];

static const kit_engine segments_engine = {"segmented_sort", {256, 9}, 1 << 13};

/* Segments are sorted in batches, which bounds the bins and keeps their counters within 32 bits. */
enum { BATCH_SEGMENTS = 1 << 24, SERIAL_SHARES_PER_GROUP = 8 };

typedef struct {
    kit_work *work;
    const kit_sort_job *job;
    kit_sort_arrays spare;
    mc_bin_state *state;
    mc_bin_entry *bins;
    size_t capacity;
} segmented_sort;

/* A serial group sorts all but the long segments of its share, so small shares even out the load.
 */
static size_t segments_per_group(const kit_work *work, size_t segments)
{
    if (work->shape.group_size > 1) return work->shape.group_size;
    return kit_divide_up(segments, kit_sort_busy_groups(work) * SERIAL_SHARES_PER_GROUP);
}

static mc_status sort_batch(const segmented_sort *sort, const uint64_t *offsets, size_t segments)
{
    kit_work *work = sort->work;
    const kit_sort_job *job = sort->job;
    size_t share = segments_per_group(work, segments);
    KIT_TRY(kit_fill(work->queue, sort->state, "", 1, sizeof *sort->state));
    KIT_TRY(KIT_RUN(work, "mc_bin_segments", kit_divide_up(segments, share), sort->state,
                    sort->bins, sort->capacity, job->keys, job->values, sort->spare.keys,
                    sort->spare.values, job->n, offsets, segments, share));
    if (job->n <= work->shape.items) return MC_OK;

    size_t groups = kit_smaller(kit_sort_busy_groups(work), sort->capacity);
    if (work->shape.group_size > 1)
        KIT_TRY(KIT_RUN(work, "mc_sort_short", groups, sort->state, sort->bins, sort->capacity,
                        job->keys, job->values, job->n, offsets));
    KIT_TRY(KIT_RUN(work, "mc_sort_pieces", groups, sort->state, sort->bins, sort->capacity,
                    job->keys, job->values, sort->spare.keys, sort->spare.values, job->n, offsets));
    for (uint32_t round = 0; round < kit_sort_rounds(work, job->n); round++)
        KIT_TRY(KIT_RUN(work, "mc_merge_pieces", groups, sort->state, sort->bins, sort->capacity,
                        job->keys, job->values, sort->spare.keys, sort->spare.values, job->n,
                        offsets, round));
    return MC_OK;
}

mc_status kit_sort_segments(kit_work *work, const kit_sort_job *job)
{
    KIT_TRY(kit_sort_use_merging(work, kit_sort_segments_kernels, &segments_engine,
                                 kit_sort_types_of(job)));
    segmented_sort sort = {work, job, .spare = {job->keys, job->values}};
    size_t tile = kit_tile_items(work->shape);
    if (job->n > tile || work->shape.group_size == 1)
        KIT_TRY(kit_sort_spare(work, job, &sort.spare));

    /* A binned segment has more than shape.items items, and one entry beyond its whole tiles. */
    size_t batch = kit_smaller(job->segments, BATCH_SEGMENTS);
    sort.capacity = kit_smaller(batch, job->n / work->shape.items) + job->n / tile;
    KIT_TRY(kit_work_scratch(work, 1, sizeof *sort.state, &sort.state));
    KIT_TRY(kit_work_scratch(work, sort.capacity, MC_BINS * sizeof *sort.bins, &sort.bins));
    for (size_t done = 0; done < job->segments; done += batch)
        KIT_TRY(sort_batch(&sort, job->offsets + done, kit_smaller(job->segments - done, batch)));
    return MC_OK;
}

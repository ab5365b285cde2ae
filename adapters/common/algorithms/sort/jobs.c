/* Chooses the engine for a sort or a merge, and stands positions in for values that are too heavy.
 */
#include "algorithms/sort/engines.h"

static mc_status run_sort_engine(kit_work *work, const kit_sort_job *job)
{
    if (job->offsets) return kit_sort_segments(work, job);
    return job->order.body ? kit_merge_sort(work, job) : kit_radix_sort(work, job);
}

static mc_status sort_by_position(kit_work *work, const kit_sort_job *job)
{
    kit_gatherer gatherer = {.work = work};
    KIT_TRY(kit_gather_begin(&gatherer, job->value_size, (uintptr_t)job->values));
    uint64_t *positions;
    void *originals;
    KIT_TRY(kit_work_scratch(work, job->n, sizeof *positions, &positions));
    KIT_TRY(kit_work_scratch(work, job->n, job->value_size, &originals));
    KIT_TRY(kit_gather_number(&gatherer, positions, job->n));
    KIT_TRY(kit_copy(work->queue, originals, job->values, job->n * job->value_size));

    kit_sort_job light = *job;
    light.values = positions;
    light.value_size = sizeof *positions;
    KIT_TRY(kit_run_sort(work->queue, &light));
    return kit_gather(&gatherer, job->values, positions, job->n,
                      (mc_sequence){NULL, originals, job->n}, (mc_sequence){0});
}

mc_status kit_portable_sort(mc_queue *queue, const kit_sort_job *job)
{
    kit_work work = {.queue = queue};
    bool carried = kit_sort_carries(job->value_size, (uintptr_t)job->values);
    return kit_work_end(&work,
                        carried ? run_sort_engine(&work, job) : sort_by_position(&work, job));
}

static mc_status merge_by_position(kit_work *work, const kit_merge_job *job)
{
    kit_gatherer gatherer = {.work = work};
    KIT_TRY(kit_gather_begin(&gatherer, job->value_size, kit_merge_value_addresses(job)));
    size_t n = job->first.n + job->second.n;
    uint64_t *positions, *merged;
    KIT_TRY(kit_work_scratch(work, n, sizeof *positions, &positions));
    KIT_TRY(kit_work_scratch(work, n, sizeof *merged, &merged));
    KIT_TRY(kit_gather_number(&gatherer, positions, n));

    kit_merge_job light = *job;
    light.first.values = positions;
    light.second.values = positions + job->first.n;
    light.out_values = merged;
    light.value_size = sizeof *positions;
    KIT_TRY(kit_run_merge(work->queue, &light));
    return kit_gather(&gatherer, job->out_values, merged, n, job->first, job->second);
}

mc_status kit_portable_merge(mc_queue *queue, const kit_merge_job *job)
{
    kit_work work = {.queue = queue};
    bool carried = kit_sort_carries(job->value_size, kit_merge_value_addresses(job));
    return kit_work_end(&work,
                        carried ? kit_merge_sequences(&work, job) : merge_by_position(&work, job));
}

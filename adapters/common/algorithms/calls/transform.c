/* The calls that work item by item, and the batched copy. */
#include "algorithms/calls/check.h"

static mc_status check_ends(mc_queue *queue, const void *in, mc_element from, size_t n, void *out,
                            mc_element to)
{
    KIT_CHECK_ARRAYS(queue, kit_items("in", KIT_READ, in, n, from),
                     kit_in_place(kit_items("out", KIT_WRITTEN, out, n, to), "in"));
    return MC_OK;
}

static mc_status transform(mc_queue *queue, const kit_transform_job *job)
{
    KIT_TRY(kit_check_map(job->map));
    KIT_TRY(check_ends(queue, job->in, job->map.from, job->n, job->out, job->map.to));
    return job->n ? kit_run_transform(queue, job) : MC_OK;
}

mc_status kit_transform(mc_queue *queue, mc_map map, const void *in, size_t n, void *out)
{
    return kit_finish(transform(queue, &(kit_transform_job){map, in, n, out}),
                      "mc_transform(in=%p, n=%zu, out=%p)", in, n, out);
}

static mc_status adjacent(mc_queue *queue, const kit_adjacent_job *job)
{
    KIT_TRY(kit_check_element(job->element));
    if (job->element.name && !job->body) return kit_refuse("a custom element needs a body");
    if ((unsigned)job->neighbour > MC_RIGHT_NEIGHBOUR)
        return kit_refuse("%d is no mc_neighbour", job->neighbour);
    KIT_TRY(check_ends(queue, job->in, job->element, job->n, job->out, job->element));
    return job->n ? kit_run_adjacent(queue, job) : MC_OK;
}

mc_status kit_adjacent_transform(mc_queue *queue, mc_element element, const char *body,
                                 mc_neighbour neighbour, const void *in, size_t n, void *out)
{
    return kit_finish(adjacent(queue, &(kit_adjacent_job){element, body, neighbour, in, n, out}),
                      "mc_adjacent_transform(in=%p, n=%zu, out=%p)", in, n, out);
}

static mc_status copy_batch(mc_queue *queue, const mc_batched_copy *copies, size_t count)
{
    KIT_CHECK_ARRAYS(queue,
                     {"copies", KIT_READ, copies, count, sizeof *copies, sizeof(void *), NULL});
    return count ? kit_run_copy_batch(queue, &(kit_copy_batch_job){copies, count}) : MC_OK;
}

mc_status kit_copy_batch(mc_queue *queue, const mc_batched_copy *copies, size_t count)
{
    return kit_finish(copy_batch(queue, copies, count), "mc_copy_batch(copies=%p, count=%zu)",
                      (const void *)copies, count);
}

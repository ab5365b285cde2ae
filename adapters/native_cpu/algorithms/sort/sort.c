/* The native CPU's sorts by a built-in order. */
#include "algorithms/jobs.h"
#include "algorithms/work.h"
#include "job.h"
#include "stream.h"

static uint64_t infinity_of(mc_type type)
{
    static const uint64_t infinities[] = {
        [MC_F16] = 0x7c00, [MC_BF16] = 0x7f80, [MC_F32] = 0x7f800000, [MC_F64] = 0x7ffULL << 52};
    return infinities[type];
}

static sort_ranking ranking_of(mc_order order)
{
    mc_type type = order.element.type;
    uint32_t size = (uint32_t)kit_type_size(type);
    uint64_t sign = kit_type_is_signed_integer(type) ? (uint64_t)1 << (8 * size - 1) : 0;
    return (sort_ranking){.key_size = size,
                          .shift = order.begin_bit,
                          .flip = order.descending ? ~sign : sign,
                          .mask = UINT64_MAX >> (64 - (order.end_bit - order.begin_bit)),
                          .infinity = infinity_of(type)};
}

static bool offsets_are_valid(const sort_job *job)
{
    bool falls = false;
    for (size_t i = 0; i < job->segments; i++)
        falls |= job->offsets[i] > job->offsets[i + 1];
    return !falls && job->offsets[job->segments] <= job->count;
}

/* Whether keys that are equal are also the same, so that no one can tell which came first. */
static bool stability_is_moot(const sort_job *job, mc_order order)
{
    if (job->value_size || order.has_bit_range) return false;
    return !job->ranking.infinity ||
           !sort_take_survey(job, job->keys, job->count, sort_threads_for(job->count)).ambiguous;
}

static mc_status sort_in_turn(kit_work *work, const sort_job *job, mc_order order)
{
    if (!offsets_are_valid(job) ||
        sort_is_sorted(job, job->keys, job->count, sort_threads_for(job->count)))
        return MC_OK;
    if (job->kernels->quicksort && job->ranking.key_size >= 4 && stability_is_moot(job, order)) {
        sort_by_pivots(job);
        return MC_OK;
    }
    /* The pool may wait for this queue's stream, so that is let go meanwhile. */
    char *scratch;
    cpu_stream_leave(work->queue->stream);
    mc_status status = kit_work_scratch(work, sort_by_digits_scratch(job), 1, &scratch);
    cpu_stream_enter(work->queue->stream);
    if (status == MC_OK && offsets_are_valid(job)) sort_by_digits(job, scratch);
    return status;
}

mc_status adapter_sort(mc_queue *queue, const kit_sort_job *job)
{
    if (job->order.body) return kit_portable_sort(queue, job);
    const uint64_t whole[] = {0, job->n};
    sort_ranking ranking = ranking_of(job->order);
    sort_job ours = {ranking,
                     sort_kernels_for(ranking.key_size),
                     job->keys,
                     job->values,
                     job->value_size,
                     job->n,
                     job->offsets ? job->offsets : whole,
                     job->offsets ? job->segments : 1};
    kit_work work = {.queue = queue};
    cpu_stream_enter(queue->stream);
    mc_status status = sort_in_turn(&work, &ours, job->order);
    cpu_stream_leave(queue->stream);
    return kit_work_end(&work, status);
}

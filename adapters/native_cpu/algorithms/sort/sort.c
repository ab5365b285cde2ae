/* The native CPU's sorts and top-k by a built-in order. */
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

static sort_arrays arrays_of(mc_order order, const void *keys, const void *values,
                             size_t value_size)
{
    return (sort_arrays){(char *)keys, (char *)(value_size ? values : keys),
                         kit_type_size(order.element.type), value_size};
}

/* `whole` is 0 and the count. */
static sort_job job_of(mc_order order, sort_arrays arrays, const uint64_t *whole)
{
    sort_ranking ranking = ranking_of(order);
    return (sort_job){ranking, sort_kernels_for(ranking.key_size), arrays, whole[1], whole, 1};
}

/* The pool may wait for this queue, so scratch is taken between turns on its stream. Segments that
 * overlap would set threads against each other, so with bad offsets nothing is sorted. */
static mc_status sort_in_turns(kit_work *work, const sort_job *job)
{
    mc_stream *stream = work->queue->stream;
    KIT_TRY(cpu_turn_begin(stream));
    bool done = !offsets_are_valid(job) || sort_without_scratch(job);
    cpu_turn_end(stream);
    if (done) return MC_OK;

    char *scratch;
    KIT_TRY(kit_work_scratch(work, sort_by_digits_scratch(job), 1, &scratch));
    KIT_TRY(cpu_turn_begin(stream));
    if (offsets_are_valid(job) && !sort_by_counting(job, scratch)) sort_by_digits(job, scratch);
    cpu_turn_end(stream);
    return MC_OK;
}

mc_status adapter_sort(mc_queue *queue, const kit_sort_job *job)
{
    if (job->order.body) return kit_portable_sort(queue, job);
    const uint64_t whole[] = {0, job->n};
    sort_job ours =
        job_of(job->order, arrays_of(job->order, job->keys, job->values, job->value_size), whole);
    if (job->offsets) {
        ours.offsets = job->offsets;
        ours.segments = job->segments;
    }
    kit_work work = {.queue = queue};
    return kit_work_end(&work, sort_in_turns(&work, &ours));
}

mc_status adapter_top_k(mc_queue *queue, const kit_top_k_job *job)
{
    if (job->order.body) return kit_portable_top_k(queue, job);
    const uint64_t whole[] = {0, job->in.n};
    sort_job ours = job_of(
        job->order, arrays_of(job->order, job->in.keys, job->in.values, job->value_size), whole);
    kit_work work = {.queue = queue};
    char *scratch;
    KIT_TRY(kit_work_scratch(&work, sort_top_scratch(&ours, job->k), 1, &scratch));
    mc_status status = cpu_turn_begin(queue->stream);
    if (status != MC_OK) return kit_work_end(&work, status);
    sort_top(&ours, job->k, arrays_of(job->order, job->out_keys, job->out_values, job->value_size),
             scratch);
    cpu_turn_end(queue->stream);
    return kit_work_end(&work, MC_OK);
}

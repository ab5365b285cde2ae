/* Top-k sorts candidates in scratch memory, and gives the first k. On a CPU a sieve leaves k of
 * each share. Else, with a built-in order, a search leaves few more than k; otherwise every item is
 * one. */
#include "algorithms/sort/plan.h"

extern const char kit_sort_top_k_kernels[], kit_sort_sieve_kernels[];

static const kit_engine search_engine = {"top_k", {256, 8}, 1 << 15};

/* Spare room lets the search stop early. This much still sorts in one launch for a small k. */
enum { LEAST_SPARE_ROOM = 1024 };

/* The sieve keeps at most one item in SIEVE_RATIO. Its time grows with k, and the search's does
 * not. */
enum { SIEVE_RATIO = 8, SIEVE_SPARE_ROOM = 16, MOST_SIEVED_BUILT_IN = 1024, MOST_SIEVED = 1 << 28 };

typedef struct {
    void *keys;
    uint64_t *positions; /* NULL without values */
    size_t count;
    size_t sieved_shares; /* 0 for no sieve */
} candidates;

static candidates plan_candidates(const mc_device *device, kit_shape shape,
                                  const kit_top_k_job *job)
{
    size_t n = job->in.n, k = job->k, room = k + k / 4 + LEAST_SPARE_ROOM;
    size_t shares =
        kit_smaller(kit_divide_up(n, kit_tile_items(shape)), device->description.compute_units);
    if (shape.group_size == 1 && k <= n / shares / SIEVE_RATIO &&
        k <= (job->order.body ? MOST_SIEVED : MOST_SIEVED_BUILT_IN))
        return (candidates){.count = shares * k, .sieved_shares = shares};
    return (candidates){.count = job->order.body || room > n / 4 ? n : room};
}

static mc_status sieve(kit_work *work, const kit_top_k_job *job, candidates found)
{
    kit_sort_types types = {job->order, found.positions ? sizeof *found.positions : 0, 0};
    KIT_TRY(kit_sort_use_merging(work, kit_sort_sieve_kernels, &search_engine, types));
    size_t room = 2 * job->k + SIEVE_SPARE_ROOM;
    kit_sort_arrays held;
    KIT_TRY(kit_sort_spare(work,
                           &(kit_sort_job){job->order, .value_size = types.value_size,
                                           .n = found.sieved_shares * 2 * room},
                           &held));
    return KIT_RUN(work, "mc_sieve_shares", found.sieved_shares, job->in.keys, job->in.n, job->k,
                   room, held.keys, held.values, found.keys, found.positions);
}

static mc_status search(kit_work *work, const kit_top_k_job *job, candidates found)
{
    kit_sort_types types = {.order = job->order};
    kit_shape shape;
    KIT_TRY(kit_shape_for(work->queue->device, &search_engine, kit_sort_widest(types), &shape));
    KIT_TRY(kit_sort_use_radix(work, kit_sort_top_k_kernels, shape, types));
    kit_shares shares = kit_sort_shares(work, job->in.n);
    mc_search_state *state;
    mc_tally *tallies;
    KIT_TRY(kit_work_scratch(work, 1, sizeof *state, &state));
    KIT_TRY(kit_work_scratch(work, shares.count, sizeof *tallies, &tallies));
    KIT_TRY(kit_fill(work->queue, state, "", 1, sizeof *state));

    mc_order order = job->order;
    uint64_t flip = kit_sort_flip(order);
    for (uint32_t pass = kit_sort_passes(order); pass--;) {
        uint32_t shift = pass * MC_DIGIT_BITS;
        KIT_TRY(KIT_RUN(work, "mc_count_range", shares.count, state, job->in.keys, job->in.n,
                        shares.items, flip, order.begin_bit, order.end_bit, shift));
        KIT_TRY(KIT_RUN(work, "mc_narrow_range", 1, state, job->k, found.count, shift));
    }
    KIT_TRY(KIT_RUN(work, "mc_tally_shares", shares.count, state, tallies, job->in.keys, job->in.n,
                    shares.items, flip, order.begin_bit, order.end_bit));
    return KIT_RUN(work, "mc_take_candidates", shares.count, state, tallies, job->in.keys,
                   job->in.n, shares.items, flip, order.begin_bit, order.end_bit, found.count,
                   found.keys, found.positions);
}

static mc_status find_candidates(const kit_gatherer *gatherer, const kit_top_k_job *job,
                                 candidates found)
{
    mc_queue *queue = gatherer->work->queue;
    if (found.count < job->in.n) {
        kit_work work = {.queue = queue};
        return kit_work_end(&work, (found.sieved_shares ? sieve : search)(&work, job, found));
    }
    if (found.positions) KIT_TRY(kit_gather_number(gatherer, found.positions, found.count));
    return kit_copy(queue, found.keys, job->in.keys,
                    found.count * kit_element_size(job->order.element));
}

static mc_status top_k(kit_work *work, const kit_top_k_job *job)
{
    size_t key_size = kit_element_size(job->order.element);
    size_t position_size = job->value_size ? sizeof(uint64_t) : 0;
    kit_gatherer gatherer = {.work = work};
    if (job->value_size)
        KIT_TRY(kit_gather_begin(&gatherer, job->value_size,
                                 (uintptr_t)job->in.values | (uintptr_t)job->out_values));
    kit_shape shape;
    KIT_TRY(kit_shape_for(work->queue->device, &search_engine, key_size, &shape));
    candidates found = plan_candidates(work->queue->device, shape, job);
    KIT_TRY(kit_work_scratch(work, found.count, key_size, &found.keys));
    KIT_TRY(kit_work_scratch(work, found.count, position_size, &found.positions));
    KIT_TRY(find_candidates(&gatherer, job, found));

    kit_sort_job sort = {job->order, found.keys, found.positions, position_size, .n = found.count};
    if (found.count > 1) KIT_TRY(kit_run_sort(work->queue, &sort));
    KIT_TRY(kit_copy(work->queue, job->out_keys, found.keys, job->k * key_size));
    if (!job->value_size) return MC_OK;
    return kit_gather(&gatherer, job->out_values, found.positions, job->k, job->in,
                      (mc_sequence){0});
}

mc_status kit_portable_top_k(mc_queue *queue, const kit_top_k_job *job)
{
    kit_work work = {.queue = queue};
    return kit_work_end(&work, top_k(&work, job));
}

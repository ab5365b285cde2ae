/* The sort for built-in orders. */
#include "algorithms/sort/plan.h"

extern const char kit_sort_radix_kernels[], kit_sort_small_kernels[];

/* A sweep of this many items takes 80 registers, which is the most for three groups on a unit. */
static const kit_engine radix_engine = {"radix_sort", {256, 21}, 1 << 16};
static const kit_engine small_engine = {"small_sort", {256, 16}, 1};

typedef struct {
    kit_work *work;
    const kit_sort_job *job;
    kit_sort_arrays spare;
    mc_radix_state *state;
    uint64_t *table; /* MC_DIGITS words for each tile that is swept, or else for each share */
    kit_shares shares;
} radix_sort;

/* The kernel's time follows its tile and not `n`, so the smallest inputs get a smaller one. */
static mc_status sort_small(kit_work *work, const kit_sort_job *job, kit_shape shape)
{
    if (job->n <= (size_t)shape.group_size * (shape.items / 4)) shape.items /= 4;
    KIT_TRY(kit_sort_use_radix(work, kit_sort_small_kernels, shape, kit_sort_types_of(job)));
    mc_order order = job->order;
    return KIT_RUN(work, "mc_sort_small", 1, job->keys, job->values, job->n, kit_sort_sign(order),
                   order.descending, order.begin_bit, order.end_bit);
}

static mc_status sweep(const radix_sort *sort, uint32_t pass)
{
    const kit_sort_job *job = sort->job;
    mc_order order = job->order;
    return KIT_RUN(sort->work, "mc_sweep", kit_divide_up(job->n, kit_tile_items(sort->work->shape)),
                   sort->state, sort->table, job->keys, job->values, sort->spare.keys,
                   sort->spare.values, job->n, kit_sort_flip(order), order.begin_bit, order.end_bit,
                   pass);
}

static mc_status count_and_scatter(const radix_sort *sort, uint32_t pass)
{
    const kit_sort_job *job = sort->job;
    mc_order order = job->order;
    kit_shares shares = sort->shares;
    KIT_TRY(KIT_RUN(sort->work, "mc_count_shares", shares.count, sort->state, sort->table,
                    job->keys, sort->spare.keys, job->n, shares.items, kit_sort_flip(order),
                    order.begin_bit, order.end_bit, pass));
    KIT_TRY(KIT_RUN(sort->work, "mc_scan_shares", MC_DIGITS, sort->state, sort->table, shares.count,
                    pass));
    return KIT_RUN(sort->work, "mc_scatter_shares", shares.count, sort->state, sort->table,
                   job->keys, job->values, sort->spare.keys, sort->spare.values, job->n,
                   shares.items, kit_sort_flip(order), order.begin_bit, order.end_bit, pass);
}

static mc_status sort_in_passes(kit_work *work, const kit_sort_job *job, kit_sort_arrays spare)
{
    radix_sort sort = {work, job, spare, .shares = kit_sort_shares(work, job->n)};
    bool sweeps = kit_work_has(work, "mc_sweep");
    size_t columns =
        sweeps ? kit_divide_up(job->n, kit_tile_items(work->shape)) : sort.shares.count;
    size_t size = sizeof *sort.state + columns * MC_DIGITS * sizeof *sort.table;
    KIT_TRY(kit_work_scratch(work, size, 1, &sort.state));
    sort.table = (uint64_t *)(sort.state + 1);
    KIT_TRY(kit_fill(work->queue, sort.state, "", 1, sweeps ? size : sizeof *sort.state));

    mc_order order = job->order;
    KIT_TRY(KIT_RUN(work, "mc_survey_keys", sort.shares.count, sort.state, job->keys, job->n,
                    sort.shares.items, kit_sort_flip(order), order.begin_bit, order.end_bit));
    for (uint32_t pass = 0; pass < kit_sort_passes(order); pass++)
        KIT_TRY(sweeps ? sweep(&sort, pass) : count_and_scatter(&sort, pass));
    return KIT_RUN(work, "mc_bring_back", sort.shares.count, sort.state, job->keys, job->values,
                   spare.keys, spare.values, job->n, sort.shares.items);
}

mc_status kit_radix_sort(kit_work *work, const kit_sort_job *job)
{
    const mc_device *device = work->queue->device;
    kit_sort_types types = kit_sort_types_of(job);
    kit_shape shape;
    KIT_TRY(kit_shape_for(device, &small_engine, kit_sort_widest(types), &shape));
    if (shape.group_size > 1 && job->n <= kit_tile_items(shape))
        return sort_small(work, job, shape);

    /* A key's rank and digit stay in registers while its value moves, which costs about 2 bytes. */
    size_t item_bytes = kit_sort_widest(types) + (job->value_size ? 2 : 0);
    KIT_TRY(kit_shape_for(device, &radix_engine, item_bytes, &shape));
    KIT_TRY(kit_sort_use_radix(work, kit_sort_radix_kernels, shape, types));
    kit_sort_arrays spare;
    KIT_TRY(kit_sort_spare(work, job, &spare));
    if (shape.group_size > 1 || job->n > shape.items) return sort_in_passes(work, job, spare);
    return KIT_RUN(work, "mc_sort_alone", 1, job->keys, job->values, spare.keys, spare.values,
                   job->n, kit_sort_flip(job->order), job->order.begin_bit, job->order.end_bit);
}

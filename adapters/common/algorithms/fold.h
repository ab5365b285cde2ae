/* The host's side of the engines in kernels/fold.h and kernels/sweep.h. An algorithm begins a fold,
 * adds to its recipe and its arguments, and runs it. */
#ifndef KIT_ALGORITHMS_FOLD_H
#define KIT_ALGORITHMS_FOLD_H

#include "algorithms/jobs.h"
#include "algorithms/work.h"

typedef struct {
    kit_recipe recipe;
    size_t state_bytes;
    bool has_limit; /* the sweep looks ahead, and so needs the last part's state too */

    /* The kernels' arguments. Each kernel text says what it keeps in those that have no comment. */
    const void *in;
    const void *beside; /* a second input */
    const void *data;   /* for the user's body */
    void *out;
    void *out_beside;
    uint64_t *counts;
    void *long_seed; /* an initial value or identity of more than 8 bytes */
    uint64_t short_seed;
    size_t n;
    size_t extent;
    bool has_seed;
    uint32_t variant;
} kit_fold;

/* The narrowest type that counts `n` items; it is mc_count in the recipe. */
static inline mc_element kit_count_element(size_t n)
{
    return mc_scalar(n <= UINT32_MAX ? MC_U32 : MC_U64);
}

/* The size of an operator's mc_value, and at least that of a struct of one and a `word`. */
size_t kit_value_bytes(mc_op op);
size_t kit_struct_bytes(size_t value_bytes, size_t word);

/* Sets all of `fold` for `n` items, with no other argument. `widest` is the most bytes that a
 * work-item holds for an item, if that is more than the state's. */
mc_status kit_fold_begin(kit_fold *fold, const kit_work *work, const char *text,
                         const kit_engine *engine, size_t n, size_t state_bytes, size_t widest);

/* Add what kernels/operator.h and kernels/heads.h need. `map` may be NULL. */
void kit_fold_operator(kit_fold *fold, mc_op op, const mc_map *map);
void kit_fold_equality(kit_fold *fold, mc_equality equality);

/* What the body of a map or a predicate sees. */
#define KIT_BODY_PARAMETERS(type) "(" type "_value x, uint64_t i, MC_GLOBAL const void *data)"

/* Passes `initial`, or for NULL the operator's identity. */
mc_status kit_fold_seed(kit_fold *fold, kit_work *work, mc_op op, const void *initial);

/* A part is a whole number of tiles for one group. Parts depend on `n` and the shape alone on a
 * CPU, so that its float results are the same with any number of threads. */
typedef struct {
    size_t count;
    size_t items;
} kit_parts;
kit_parts kit_cut(const kit_work *work, size_t n);

/* Launches a kernel that takes MC_PARAMETERS. */
mc_status kit_fold_launch(kit_work *work, const kit_fold *fold, const char *kernel, size_t groups,
                          void *scratch, size_t part_items);

/* Each builds the program, takes its scratch and launches. */
mc_status kit_fold_total(kit_work *work, const kit_fold *fold);
mc_status kit_fold_sweep(kit_work *work, const kit_fold *fold);

/* A plain or keyed scan of what `map`, unless NULL, makes of the items. */
mc_status kit_scan_mapped(kit_work *work, const kit_scan_job *job, const mc_map *map);

/* Defines kit_portable_<name> over a function that takes the call's work. */
#define KIT_PORTABLE(name, steps) \
    mc_status kit_portable_##name(mc_queue *queue, const kit_##name##_job *job) \
    { \
        kit_work work = {.queue = queue}; \
        return kit_work_end(&work, steps(&work, job)); \
    }

#endif

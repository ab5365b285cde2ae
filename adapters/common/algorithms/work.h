/* One call's program and scratch memory:
 *
 *     kit_work work = {.queue = queue};
 *     return kit_work_end(&work, steps(&work, job));
 *
 * where the steps take every program and all scratch before they write to the user's arrays. */
#ifndef KIT_ALGORITHMS_WORK_H
#define KIT_ALGORITHMS_WORK_H

#include "algorithms/recipe.h"
#include "queue.h"

enum { KIT_MAX_SCRATCH_BLOCKS = 16 };

typedef struct {
    mc_queue *queue;
    mc_program *program;
    kit_shape shape;
    size_t block_count;
    void *blocks[KIT_MAX_SCRATCH_BLOCKS];
} kit_work;

/* Makes the recipe's program and shape those that are launched. Going back to one is cheap. */
mc_status kit_work_use(kit_work *work, const kit_recipe *recipe);

/* Whether the device's preprocessor kept a kernel of the program. */
bool kit_work_has(const kit_work *work, const char *kernel);

/* Uninitialised, 256-byte aligned device memory for `count` items until kit_work_end; NULL for
 * none. `result` is the address of a pointer of any type. */
mc_status kit_work_scratch(kit_work *work, size_t count, size_t item_size, void *result);

/* Replaces `*in` with a copy in scratch if it is `out`, for kernels that cannot work in place. */
mc_status kit_detach_input(kit_work *work, const void **in, const void *out, size_t n, size_t size);

/* Frees the scratch in queue order, and gives `status`. */
mc_status kit_work_end(kit_work *work, mc_status status);

/* KIT_RUN(work, "kernel", groups, args...) launches as MC_LAUNCH does, with the shape's groups. */
#define KIT_RUN(work, kernel, ...) \
    KIT_RUN_COUNTED(work, kernel, MC_COUNT_ARGS(__VA_ARGS__), __VA_ARGS__, 0)
#define KIT_RUN_COUNTED(...) KIT_RUN_LISTED(__VA_ARGS__)
#define KIT_RUN_LISTED(work, kernel, count, groups, ...) \
    kit_work_launch(work, kernel, groups, (const mc_arg[]){MC_ARGS_##count(__VA_ARGS__)}, count)
mc_status kit_work_launch(kit_work *work, const char *kernel, size_t groups, const mc_arg *args,
                          size_t arg_count);

#endif

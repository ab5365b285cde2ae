#include "algorithms/work.h"

#include <string.h>

#include "algorithms/instances.h"
#include "program/program.h"

mc_status kit_work_use(kit_work *work, const kit_recipe *recipe)
{
    work->shape = recipe->shape;
    return kit_instance(work->queue->device, recipe, &work->program);
}

static mc_kernel *find_kernel(mc_program *program, const char *name)
{
    for (size_t i = 0; i < program->scan.kernel_count; i++)
        if (program->kernels[i].function && strcmp(program->scan.signatures[i].name, name) == 0)
            return &program->kernels[i];
    return NULL;
}

bool kit_work_has(const kit_work *work, const char *kernel)
{
    return find_kernel(work->program, kernel) != NULL;
}

mc_status kit_work_scratch(kit_work *work, size_t count, size_t item_size, void *result)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size)) size = SIZE_MAX;
    void *block;
    mc_status status = kit_alloc(work->queue, size, &block);
    if (status != MC_OK)
        return kit_fail(status, "no scratch memory of %zu bytes: %s", size, kit_cause());
    work->blocks[work->block_count++] = block;
    memcpy(result, &block, sizeof block);
    return MC_OK;
}

mc_status kit_detach_input(kit_work *work, const void **in, const void *out, size_t n, size_t size)
{
    if (*in != out || size == 0) return MC_OK;
    void *copy;
    KIT_TRY(kit_work_scratch(work, n, size, &copy));
    *in = copy;
    return kit_copy(work->queue, copy, out, n * size);
}

mc_status kit_work_end(kit_work *work, mc_status status)
{
    while (work->block_count) {
        mc_status freed = kit_free(work->queue, work->blocks[--work->block_count]);
        if (status == MC_OK) status = freed;
    }
    return status;
}

mc_status kit_work_launch(kit_work *work, const char *kernel, size_t groups, const mc_arg *args,
                          size_t arg_count)
{
    return kit_launch(work->queue, find_kernel(work->program, kernel), groups,
                      work->shape.group_size, args, arg_count);
}

/* Blocks that are allocated, used and freed while a CUDA stream is captured into a graph. */
#include <dlfcn.h>
#include <string.h>

#include "scenario.h"

static void *driver_function(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function) bench_fail("the simulated driver has no %s", name);
    return function;
}

/* Each of the calls that are needed here takes up to three words, and gives 0. */
static void call_driver(const char *name, void *first, void *second)
{
    if (((int (*)(void *, void *, void *))driver_function(name))(first, second, NULL) != 0)
        bench_fail("%s failed", name);
}

static void capture_work(mc_pool *pool, mc_queue *queue, char *result)
{
    static const size_t sizes[] = {KIB, MIB, KIB};
    STEP(mc_use_on(queue, result));
    for (size_t i = 0; i < BENCH_COUNT(sizes); i++) {
        void *block;
        STEP(mc_pool_alloc(pool, queue, sizes[i], 0, &block));
        STEP(mc_fill(queue, block, &(uint8_t){6}, 1, sizes[i]));
        STEP(mc_copy(queue, result + i * KIB, block, KIB));
        STEP(mc_free(queue, block));
    }
}

void use_capture(void)
{
    if (strcmp(mc_device_adapter(device), "cuda") != 0) return;
    mc_queue *queue = open_queue();
    mc_pool *pool;
    void *context, *stream, *graph, *runnable, *result;
    BENCH_OK(mc_device_native(device, &context, NULL));
    BENCH_OK(mc_queue_native(queue, &stream));
    BENCH_OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    BENCH_OK(mc_pool_calloc(pool, NULL, 3, KIB, 0, &result));

    call_driver("cuCtxSetCurrent", context, NULL);
    call_driver("cuStreamBeginCapture_v2", stream, NULL);
    capture_work(pool, queue, result);
    call_driver("cuStreamEndCapture", stream, &graph);

    STEP(mc_pool_trim(pool, 0));
    call_driver("cuGraphInstantiateWithFlags", &runnable, graph);
    call_driver("cuGraphLaunch", runnable, stream);
    expect_colour(queue, result, 3 * KIB, 6);
    STEP(mc_free(queue, result));
    call_driver("cuGraphExecDestroy", runnable, NULL);
    call_driver("cuGraphDestroy", graph, NULL);
    ((void (*)(void))driver_function("mc_doubles_drain"))(); /* the graph is released later */
    STEP(mc_pool_destroy(pool));
    LAST_STEP(mc_queue_destroy(queue));
}

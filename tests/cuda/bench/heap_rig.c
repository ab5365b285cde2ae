#include "heap_rig.h"

#include <dlfcn.h>

#include <cudaTypedefs.h>

enum { GROUP_SIZE = 256, LINGER_STEPS = 200 };

extern const char heap_kernels[];

static mc_queue *queue;
static mc_event *started, *ended;
static mc_program *programs[ALLOCATOR_COUNT];
static uint32_t *counters; /* the floor's, then audit's two */

static void *driver_function(const char *name, int version)
{
    void *function = NULL;
    PFN_cuGetProcAddress_v12000 look_up =
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
    BENCH_CHECK(look_up && look_up(name, &function, version, 0, NULL) == CUDA_SUCCESS && function);
    return function;
}

static void size_cuda_heap(size_t bytes)
{
    void *context;
    PFN_cuCtxSetCurrent_v4000 set_current = driver_function("cuCtxSetCurrent", 4000);
    PFN_cuCtxSetLimit_v3010 set_limit = driver_function("cuCtxSetLimit", 3010);
    BENCH_OK(mc_device_native(bench_device(), &context, NULL));
    BENCH_CHECK(set_current(context) == CUDA_SUCCESS);
    BENCH_CHECK(set_limit(CU_LIMIT_MALLOC_HEAP_SIZE, bytes) == CUDA_SUCCESS);
}

void rig_start(size_t cuda_heap_bytes)
{
    static const char *const options[ALLOCATOR_COUNT] = {"-DWITH_MC_HEAP", "-DWITH_CUDA_MALLOC"};
    mc_device *device = bench_device();
    size_cuda_heap(cuda_heap_bytes);
    BENCH_OK(mc_queue_create(device, &queue));
    BENCH_OK(mc_event_create(device, &started));
    BENCH_OK(mc_event_create(device, &ended));
    BENCH_OK(mc_alloc(queue, 3 * sizeof *counters, (void **)&counters));
    BENCH_OK(mc_fill(queue, counters, "", 1, 3 * sizeof *counters));
    for (size_t i = 0; i < ALLOCATOR_COUNT; i++)
        BENCH_OK(mc_program_build(device, heap_kernels, options[i], &programs[i]));
}

void rig_stop(void)
{
    for (size_t i = 0; i < ALLOCATOR_COUNT; i++)
        BENCH_OK(mc_program_destroy(programs[i]));
    BENCH_OK(mc_free(queue, counters));
    BENCH_OK(mc_event_destroy(started));
    BENCH_OK(mc_event_destroy(ended));
    BENCH_OK(mc_queue_destroy(queue));
}

rig rig_open(allocator which, uint32_t size, size_t slot_count, size_t heap_bytes)
{
    rig self = {.allocator = which, .size = size};
    BENCH_OK(
        mc_heap_create(bench_device(), heap_bytes ? heap_bytes : MC_HEAP_MIN_SIZE, &self.heap));
    BENCH_OK(mc_alloc(queue, slot_count * sizeof *self.slots, (void **)&self.slots));
    return self;
}

void rig_close(rig *self)
{
    uint64_t live;
    uint64_t bad_frees;
    BENCH_OK(mc_heap_get(self->heap, MC_HEAP_LIVE_BLOCKS, &live));
    BENCH_OK(mc_heap_get(self->heap, MC_HEAP_BAD_FREES, &bad_frees));
    BENCH_CHECK(live == 0 && bad_frees == 0);
    BENCH_OK(mc_heap_destroy(self->heap));
    BENCH_OK(mc_free(queue, self->slots));
}

static mc_kernel *kernel_of(const rig *self, const char *name)
{
    mc_kernel *kernel;
    BENCH_OK(mc_program_kernel(programs[self->allocator], name, &kernel));
    return kernel;
}

static size_t groups_for(size_t threads)
{
    return (threads + GROUP_SIZE - 1) / GROUP_SIZE;
}

double rig_run(const rig *self, const char *kernel, size_t threads, uint32_t stride)
{
    double seconds;
    mc_kernel *timed = kernel_of(self, kernel);
    BENCH_OK(MC_LAUNCH(queue, kernel_of(self, "linger"), 1, 1, counters, LINGER_STEPS));
    BENCH_OK(mc_event_record(started, queue));
    BENCH_OK(MC_LAUNCH(queue, timed, groups_for(threads), GROUP_SIZE, self->heap, counters,
                       self->slots, threads, stride, self->size));
    BENCH_OK(mc_event_record(ended, queue));
    BENCH_OK(mc_event_elapsed(started, ended, &seconds));
    return seconds * 1e9 / (double)threads;
}

uint32_t rig_audit(const rig *self, size_t count)
{
    if (self->allocator == ATOMIC_ADD) return 0;
    uint32_t faults[2];
    size_t groups = groups_for(count);
    BENCH_OK(mc_fill(queue, counters + 1, "", 1, sizeof faults));
    BENCH_OK(MC_LAUNCH(queue, kernel_of(self, "stamp"), groups, GROUP_SIZE, self->slots, count,
                       self->size));
    BENCH_OK(MC_LAUNCH(queue, kernel_of(self, "audit"), groups, GROUP_SIZE, self->slots, count,
                       self->size, counters + 1));
    BENCH_OK(mc_copy(queue, faults, counters + 1, sizeof faults));
    if (faults[1]) bench_fail("%u blocks overlap others", faults[1]);
    return faults[0];
}

/* validate: memory that kernels cannot reach, and much that they can. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "mistakes.h"

static mc_kernel *idle;

static void open_with_kernel(void)
{
    open_validating();
    idle = kernel_of(build(SOURCE(MC_KERNEL void idle(MC_GLOBAL int *data){}), ""), "idle");
}

TestSuite(reach, .init = open_with_kernel, .fini = close_device);

static mc_status pass(const void *pointer)
{
    return MC_LAUNCH(queue, idle, 1, 1, pointer);
}

static mc_device *other_device(void)
{
    mc_device *devices[2];
    size_t count;
    OK(mc_device_list(devices, 2, &count));
    if (count < 2) cr_skip_test("needs two devices");
    return devices[1];
}

Test(reach, ordinary_host_memory_is_refused_only_where_it_would_fault)
{
    static uint64_t fixed[4];
    uint64_t local[4], *allocated = malloc(MIB);
    void *block = take(32), *places[] = {fixed, local, allocated};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        OK(mc_copy(queue, places[i], block, 32));
        if (!adapter_is("cuda")) {
            OK(pass(places[i]));
            continue;
        }
        REJECTED(pass(places[i]), "mc_launch: args[0]=", "ordinary host memory");
        REJECTED(mc_reduce(queue, mc_sum(MC_U64), block, 4, places[i]), "out=", "ordinary host");
        REJECTED(mc_sort(queue, mc_ascending(MC_U8), places[i], 4), "keys=", "ordinary host");
    }
    OK(mc_queue_wait(queue));
    OK(mc_free(queue, block));
    free(allocated);
}

Test(reach_claimed, a_gpu_that_reads_host_memory_gets_it, .fini = close_device)
{
    setenv("MC_DOUBLES_CLAIMS_PAGEABLE", "1", 1);
    open_with_kernel();
    OK(pass(&idle));
    OK(mc_queue_wait(queue));
}

Test(reach, every_kind_of_block_passes_until_it_is_freed)
{
    const mc_memory_kind kinds[] = {MC_MEMORY_DEVICE, MC_MEMORY_HOST, MC_MEMORY_SHARED};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        char *raw;
        OK(mc_memory_alloc(device, kinds[i], 64 * MIB, (void **)&raw));
        OK(pass(raw));
        OK(pass(raw + 64 * MIB));
        OK(mc_memory_free(device, raw));
        /* OpenCL's drivers do not tell what they hold. */
        if (!adapter_is("opencl")) REJECTED(pass(raw + MIB), "args[0]=", "freed by mc_memory_free");
    }
}

Test(reach, a_heaps_memory_passes_on_its_device_until_it_is_destroyed)
{
    mc_heap *heap;
    OK(mc_heap_create(device, 4 * MIB, &heap));
    const char *inside = (char *)mc_heap_address(heap) + 3 * MIB;
    OK(pass(inside));
    OK(mc_heap_destroy(heap));
    if (!adapter_is("opencl")) REJECTED(pass(inside), "args[0]=", "freed by mc_heap_destroy");

    OK(mc_heap_create(other_device(), 4 * MIB, &heap));
    REJECTED(pass((char *)mc_heap_address(heap) + MIB), "different devices", "mc_heap_create");
    OK(mc_heap_destroy(heap));
}

Test(reach, another_devices_block_is_refused_once_it_is_freed_too)
{
    mc_queue *far;
    void *block;
    OK(mc_queue_create(other_device(), &far));
    OK(mc_alloc(far, KIB, &block));
    REJECTED(pass(block), "different devices", block_text(block, KIB));
    OK(mc_free(far, block));
    REJECTED(pass(block), "freed by mc_free", block_text(block, KIB));
    OK(mc_queue_destroy(far));
}

static pthread_barrier_t in_both_sources;

static void *copy_and_give_nothing(void *own_queue, size_t size)
{
    static _Thread_local bool has_copied;
    if (has_copied) return NULL;
    has_copied = true;
    size_t copy;
    pthread_barrier_wait(&in_both_sources);
    OK(mc_copy(own_queue, &copy, &size, sizeof size));
    OK(mc_queue_wait(own_queue));
    pthread_barrier_wait(&in_both_sources);
    return NULL;
}

static void take_nothing_back(void *data, void *ptr, size_t size)
{
    (void)data, (void)ptr, (void)size;
}

static void *ask_a_source(void *own_device)
{
    mc_queue *own;
    mc_pool *pool;
    void *block;
    OK(mc_queue_create(own_device, &own));
    OK(mc_alloc(own, KIB, &block));
    OK(mc_free(own, block)); /* so that the layer asks this device about strangers */
    mc_pool_options options = {.source = {copy_and_give_nothing, take_nothing_back, own}};
    OK(mc_pool_create_with(own_device, &options, &pool));
    pthread_barrier_wait(&in_both_sources);
    FAILS(mc_pool_alloc(pool, own, KIB, 0, &block), MC_ERROR_OUT_OF_MEMORY, "source");
    OK(mc_pool_destroy(pool));
    OK(mc_queue_destroy(own));
    return NULL;
}

Test(reach, sources_on_two_devices_do_not_wait_for_each_others_lock)
{
    pthread_t thread;
    pthread_barrier_init(&in_both_sources, NULL, 2);
    cr_assert_eq(pthread_create(&thread, NULL, ask_a_source, other_device()), 0);
    ask_a_source(device);
    pthread_join(thread, NULL);
}

Test(reach, another_adapters_host_memory_is_ordinary)
{
    if (!adapter_is("cuda")) cr_skip_test("needs a GPU");
    mc_device *host;
    void *block;
    OK(mc_device_find("native_cpu", 0, &host));
    OK(mc_memory_alloc(host, MC_MEMORY_HOST, KIB, &block));
    REJECTED(pass(block), "args[0]=", "ordinary host memory");
    OK(mc_memory_free(host, block));
}

Test(reach, mapped_and_reserved_addresses_pass)
{
    need(MC_CAN_MAP_PAGES);
    size_t page = device_fact(MC_DEVICE_PAGE_BYTES);
    char *base, *foreign = mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(mc_address_reserve(device, 2 * page, (void **)&base));
    OK(mc_address_map(device, base + page, page));
    OK(pass(base));
    OK(pass(base + page));
    OK(pass(foreign + KIB)); /* as the program's own reservation looks */
    OK(mc_address_unmap(device, base + page, page));
    OK(mc_address_release(device, base));
}

typedef int driver_call(void *, size_t, unsigned);

static driver_call *driver(const char *name)
{
    return (driver_call *)dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
}

Test(reach, the_programs_own_cuda_memory_passes_with_its_end)
{
    if (!adapter_is("cuda")) cr_skip_test("needs CUDA");
    void *context;
    OK(mc_device_native(device, &context, NULL));
    cr_assert_eq(driver("cuCtxSetCurrent")(context, 0, 0), 0);
    const char *allocators[] = {"cuMemAlloc_v2", "cuMemHostAlloc", "cuMemAllocManaged"};
    for (size_t i = 0; i < sizeof allocators / sizeof *allocators; i++) {
        char *own;
        cr_assert_eq(driver(allocators[i])(&own, KIB, 1), 0, "%s", allocators[i]);
        OK(pass(own));
        OK(pass(own + KIB));
    }
    OK(mc_queue_wait(queue));
}

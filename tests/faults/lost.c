/* A device that is lost, beside one that is not. MC_ADAPTERS names the victim first. */
#include "fixture.h"

#ifdef HAS_OPENCL
#include "../opencl/interposer.h"
#endif

SUITE(lost);

#define LOST(call) FAILS(call, MC_ERROR_DEVICE, "")

static const char source[] = SOURCE(MC_KERNEL void store(MC_GLOBAL uint32_t *to) { *to = 7; });

/* A CPU runtime's real fault would end the process, so there the kernel's event tells of one. */
static void lose_device(mc_kernel *store, void *block)
{
    void *target = (void *)256;
#ifdef HAS_OPENCL
    if ((driver.aborts_kernels = adapter_is("opencl"))) target = block;
#endif
    (void)block;
    mc_status launched = MC_LAUNCH(queue, store, 1, 1, target);
    cr_assert(launched == MC_OK || launched == MC_ERROR_DEVICE);
    LOST(mc_queue_wait(queue));
#ifdef HAS_OPENCL
    driver.aborts_kernels = false;
#endif
}

Test(lost, every_wait_and_all_new_work_fail_from_then_on)
{
    mc_kernel *store = kernel_of(build(source, NULL), "store");
    uint32_t *block = device_block(KIB), value;
    mc_queue *other;
    mc_event *event;
    mc_heap *heap;
    OK(mc_queue_create(device, &other));
    OK(mc_event_create(device, &event));
    OK(mc_event_record(event, other));
    OK(mc_heap_create(device, MIB, &heap));
    OK(mc_reduce(other, mc_sum(MC_U32), block, 8, block + 8));
    OK(mc_queue_wait(other));
    lose_device(store, block);

    for (int round = 0; round < 2; round++) {
        LOST(mc_queue_wait(queue));
        LOST(mc_queue_wait(other));
        LOST(MC_LAUNCH(other, store, 1, 1, block));
        LOST(mc_fill(other, block, "", 1, KIB));
        LOST(mc_copy(other, &value, block, sizeof value));
        LOST(mc_reduce(other, mc_sum(MC_U32), block, 8, block + 8));
        LOST(mc_event_wait(event));
        LOST(mc_event_query(event, &(bool){0}));
        LOST(mc_event_record(event, other));
        LOST(mc_heap_check(heap));
        LOST(mc_memory_alloc(device, MC_MEMORY_DEVICE, KIB, &(void *){0}));
        LOST(mc_alloc(other, 64 * MIB, &(void *){0}));
    }
    OK(mc_event_destroy(event));
    LOST(mc_heap_destroy(heap));
    LOST(mc_queue_destroy(other));
}

static void *map_page(uint64_t *page)
{
    void *base;
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, page));
    if (!*page) return NULL;
    OK(mc_address_reserve(device, *page, &base));
    OK(mc_address_map(device, base, *page));
    return base;
}

Test(lost, everything_can_still_be_given_back)
{
    mc_program *program;
    mc_pool *pool;
    void *raw, *small, *large;
    uint64_t page;
    OK(mc_program_build(device, source, NULL, &program));
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, KIB, &raw));
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_alloc(pool, queue, KIB, 0, &small));
    OK(mc_pool_alloc(pool, queue, 4 * MIB, 0, &large));
    void *base = map_page(&page);
    lose_device(kernel_of(program, "store"), raw);

    OK(mc_pool_free(pool, large));
    OK(mc_free(queue, small));
    OK(mc_pool_trim(pool, 0));
    OK(mc_pool_destroy(pool));
    OK(mc_memory_free(device, raw));
    if (base) OK(mc_address_unmap(device, base, page));
    OK(mc_address_release(device, base));
    LOST(mc_program_destroy(program));
}

Test(lost, another_device_goes_on_working)
{
    mc_device *devices[2];
    mc_queue *other;
    mc_event *event;
    mc_program *program;
    size_t count;
    uint32_t *healthy, value = 0;
    OK(mc_device_list(devices, 2, &count));
    if (count < 2) cr_skip_test("there is no other device");
    mc_device_enable_peer(device, devices[1]); /* where it can, frees there wait for this one */
    OK(mc_queue_create(devices[1], &other));
    OK(mc_memory_alloc(devices[1], MC_MEMORY_DEVICE, KIB, (void **)&healthy));
    OK(mc_event_create(device, &event));
    void *block = device_block(KIB);
    lose_device(kernel_of(build(source, NULL), "store"), block);

    LOST(mc_copy_between(other, healthy, queue, block, KIB));
    OK(mc_program_build(devices[1], source, NULL, &program));
    OK(MC_LAUNCH(other, kernel_of(program, "store"), 1, 1, healthy));
    OK(mc_copy(other, &value, healthy, sizeof value));
    cr_assert_eq(value, 7);
    OK(mc_program_destroy(program));
    OK(mc_memory_free(devices[1], healthy));
    OK(mc_queue_destroy(other));
    OK(mc_event_destroy(event));
}

#include "beside.h"

static bool primary_is_active(int ordinal)
{
    unsigned flags;
    int active;
    DRIVER(DevicePrimaryCtxGetState, ordinal, &flags, &active);
    return active;
}

Test(contexts, listing_creates_none)
{
    mc_device *devices[16];
    size_t count;
    OK(mc_device_list(devices, 16, &count));
    cr_assert_gt(count, 0);
    for (size_t i = 0; i < count && i < 16; i++) {
        uint64_t value;
        OK(mc_device_get(devices[i], MC_DEVICE_PAGE_BYTES, &value));
        OK(mc_device_get(devices[i], MC_DEVICE_IS_CURRENT, &value));
        for (int capability = MC_CAN_BUILD; capability <= MC_CAN_PLACE; capability++)
            mc_device_supports(devices[i], (mc_capability)capability);
        cr_assert_not(primary_is_active((int)i));
    }
    open_device();
    cr_assert(primary_is_active(0));
    cr_assert(count == 1 || !primary_is_active(1));
    close_device();
}

Test(contexts, facts_are_the_drivers)
{
    OK(mc_device_default(&device));
    char name[256];
    size_t total;
    CUuuid uuid;
    DRIVER(DeviceGetName, name, sizeof name, 0);
    DRIVER(DeviceTotalMem, &total, 0);
    DRIVER(DeviceGetUuid, &uuid, 0);

    uint64_t our_total;
    uint8_t our_uuid[16];
    OK(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &our_total));
    OK(mc_device_uuid(device, our_uuid));
    cr_assert_str_eq(mc_device_name(device), name);
    cr_assert_eq(our_total, total);
    cr_assert_arr_eq(our_uuid, uuid.bytes, sizeof our_uuid);
}

Test(contexts, ours_is_the_primary)
{
    CUcontext primary;
    mc_device *wrapped;
    DRIVER(DevicePrimaryCtxRetain, &primary, 0);
    OK(mc_device_default(&device));
    OK(mc_device_wrap(device, primary, &wrapped));
    cr_assert_eq(wrapped, device);
    cr_assert_eq(context_of(device), primary);

    /* It outlives the caller's reference. */
    DRIVER(DevicePrimaryCtxRelease, 0);
    cr_assert(primary_is_active(0));
}

/* Uses each part of the adapter, and checks after each call that the context is as it was. */
static void tour(mc_device *toured)
{
    CUcontext before = current_context();
#define STEP(call) \
    OK(call); \
    cr_assert_eq(current_context(), before, #call " changed the context")
    mc_queue *own;
    mc_event *event;
    mc_heap *heap;
    mc_program *program;
    void *block;
    uint64_t value = 0;
    STEP(mc_queue_create(toured, &own));
    STEP(mc_alloc(own, 3 * MIB, &block));
    STEP(mc_device_get(toured, MC_DEVICE_FREE_BYTES, &value));
    STEP(mc_program_build(toured,
                          SOURCE(MC_KERNEL void mark(MC_GLOBAL uint64_t * out) { *out = 7; }), NULL,
                          &program));
    STEP(MC_LAUNCH(own, kernel_of(program, "mark"), 1, 1, block));
    STEP(mc_event_create(toured, &event));
    STEP(mc_event_record(event, own));
    STEP(mc_event_wait(event));
    STEP(mc_copy(own, &value, block, sizeof value));
    cr_assert_eq(value, 7);

    uint64_t ordinal;
    OK(mc_device_get(toured, MC_DEVICE_ORDINAL, &ordinal));
    cr_assert_eq(ordinal_of_memory(block), (int)ordinal);

    STEP(mc_heap_create(toured, MIB, &heap));
    STEP(mc_heap_destroy(heap));
    STEP(mc_event_destroy(event));
    STEP(mc_program_destroy(program));
    STEP(mc_free(own, block));
    STEP(mc_queue_destroy(own));
    cr_assert_neq(mc_memory_alloc(toured, MC_MEMORY_DEVICE, (size_t)1 << 50, &block), MC_OK);
    cr_assert_eq(current_context(), before);
}

Test(contexts, none_stays_current)
{
    OK(mc_device_default(&device));
    cr_assert_null(current_context());
    tour(device);
    mc_device *found;
    cr_assert_eq(mc_device_find("cuda", MC_CURRENT_DEVICE, &found), MC_ERROR_NO_DEVICE);
}

Test(contexts, the_callers_own_stays_current)
{
    CUcontext own;
    DRIVER(CtxCreate, &own, 0, 0);
    OK(mc_device_default(&device));
    tour(device);
    cr_assert_eq(current_context(), own);
    DRIVER(CtxDestroy, own);
}

Test(contexts, device_1_works_while_device_0_is_current, .init = open_beside, .fini = close_device)
{
    mc_device *second = second_device();
    mc_device *found;
    tour(second);
    OK(mc_device_find("cuda", MC_CURRENT_DEVICE, &found));
    cr_assert_eq(found, device);

    DRIVER(CtxSetCurrent, context_of(second));
    OK(mc_device_find("cuda", MC_CURRENT_DEVICE, &found));
    cr_assert_eq(found, second);
}

Test(contexts, a_wrapped_one_is_a_device_of_its_own)
{
    CUcontext own;
    mc_device *wrapped;
    mc_device *again;
    OK(mc_device_default(&device));
    DRIVER(CtxCreate, &own, 0, 0);
    DRIVER(CtxSetCurrent, NULL);
    OK(mc_device_wrap(device, own, &wrapped));
    OK(mc_device_wrap(wrapped, own, &again));
    cr_assert_neq(wrapped, device);
    cr_assert_eq(again, wrapped);
    cr_assert_eq(context_of(wrapped), own);
    tour(wrapped);
    cr_assert_not(primary_is_active(0));

    OK(mc_device_wrap(wrapped, context_of(device), &again));
    cr_assert_eq(again, device);
}

/* The driver tends to give the second context the first one's handle. */
Test(contexts, a_new_one_does_not_inherit_a_destroyed_ones_pools)
{
    mc_device *wrapped[2];
    OK(mc_device_default(&device));
    for (int i = 0; i < 2; i++) {
        CUcontext own;
        DRIVER(CtxCreate, &own, 0, 0);
        OK(mc_device_wrap(device, own, &wrapped[i]));
        tour(wrapped[i]);
        DRIVER(CtxDestroy, own);
    }
    cr_assert_neq(wrapped[0], wrapped[1]);
}

Test(contexts, one_of_another_gpu_is_refused, .init = open_beside, .fini = close_device)
{
    mc_device *wrapped;
    CUcontext other = context_of(second_device());
    FAILS(mc_device_wrap(device, other, &wrapped), MC_ERROR_INVALID_ARGUMENT, "device 1, not 0");
    cr_assert_eq(current_context(), context_of(device));
}

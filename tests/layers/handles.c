/* validate: stale and foreign handles, and objects of different devices. */

#include "mistakes.h"

VALIDATING_SUITE(handles);

static const char source[] = SOURCE(MC_KERNEL void idle(mc_heap_ref heap, MC_GLOBAL int *data){});

Test(handles, a_destroyed_handle_stays_stale_when_its_address_is_used_again)
{
    mc_queue *queues[2];
    mc_event *events[2];
    mc_pool *pools[2];
    mc_heap *heaps[2];
    mc_heap_snapshot *snapshots[2];
    for (int i = 0; i < 2; i++) {
        OK(mc_queue_create(device, &queues[i]));
        OK(mc_event_create(device, &events[i]));
        OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pools[i]));
        OK(mc_heap_create(device, MIB, &heaps[i]));
        OK(mc_heap_snapshot_create(heaps[i], &snapshots[i]));
        if (i) {
            void *block = &block;
            REJECTED(mc_alloc(queues[0], 8, &block), "mc_alloc: queue=", "queue was destroyed");
            cr_assert_null(block);
            REJECTED(mc_queue_destroy(queues[0]), "mc_queue_destroy", "stale");
            REJECTED(mc_queue_wait_event(queue, events[0]), "event=", "stale");
            REJECTED(mc_event_elapsed(events[1], events[0], NULL), "end=", "stale");
            REJECTED(mc_pool_alloc(pools[0], queue, 8, 0, &block), "pool=", "stale");
            REJECTED(mc_pool_alloc(pools[1], queues[0], 8, 0, &block), "queue=", "stale");
            REJECTED(mc_heap_check(heaps[0]), "heap=", "stale");
            REJECTED(mc_heap_snapshot_translate(snapshots[0], NULL, &block), "snapshot=", "stale");
            cr_assert(!mc_heap_address(heaps[0]) && mc_heap_address(heaps[1]));
        }
        OK(mc_heap_snapshot_destroy(snapshots[i]));
        OK(mc_heap_destroy(heaps[i]));
        OK(mc_pool_destroy(pools[i]));
        OK(mc_event_destroy(events[i]));
        OK(mc_queue_destroy(queues[i]));
    }
}

Test(handles, a_foreign_handle_is_never_read)
{
    mc_event *event;
    OK(mc_event_create(device, &event));
    REJECTED(mc_queue_wait((mc_queue *)16), "mc_queue_wait: queue=0x10", "foreign");
    REJECTED(mc_queue_wait((mc_queue *)&event), "mc_queue_wait", "foreign");
    REJECTED(mc_queue_wait((mc_queue *)event), "is no queue", "its type is event");
    REJECTED(mc_queue_wait((mc_queue *)device), "is no queue", "its type is device");
    REJECTED(mc_event_record(event, (mc_queue *)16), "mc_event_record: queue=", "foreign");
    REJECTED(mc_device_enable_peer(device, (mc_device *)16), "peer=", "foreign");
    cr_assert_str_empty(mc_device_name((mc_device *)16));
    cr_assert_str_empty(mc_device_adapter((mc_device *)16));
    OK(mc_event_destroy(event));
}

Test(handles, a_launch_has_its_kernel_heaps_and_pointers_checked)
{
    mc_program *program;
    mc_heap *heap, *gone;
    OK(mc_program_build(device, source, NULL, &program));
    OK(mc_heap_create(device, MIB, &heap));
    OK(mc_heap_create(device, MIB, &gone));
    OK(mc_heap_destroy(gone));
    mc_kernel *kernel = kernel_of(program, "idle");
    cr_assert_eq(kernel_of(program, "idle"), kernel);

    char *block = take(KIB);
    OK(MC_LAUNCH(queue, kernel, 1, 1, heap, block + KIB));
    REJECTED(MC_LAUNCH(queue, kernel, 1, 1, heap, block + KIB + 4), "args[1]", "past the end");
    REJECTED(MC_LAUNCH(queue, kernel, 1, 1, gone, block), "mc_launch: args[0]", "stale");
    OK(mc_free(queue, block));
    REJECTED(MC_LAUNCH(queue, kernel, 1, 1, heap, block), "args[1]", "freed by mc_free");
    OK(mc_program_destroy(program));
    REJECTED(MC_LAUNCH(queue, kernel, 1, 1, heap, NULL), "kernel=", "program was destroyed");
    OK(mc_heap_destroy(heap));
}

static bool note_pool(void *seen, mc_pool *pool, size_t size)
{
    cr_assert_null(*(mc_pool **)seen, "the callback ran twice");
    cr_assert_eq(size, (size_t)1 << 50);
    *(mc_pool **)seen = pool;
    return false;
}

Test(handles, the_program_gets_back_the_handles_that_it_holds)
{
    mc_pool *pool, *seen = NULL;
    void *block;
    mc_block_info info;
    OK(mc_pool_create(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_pool_on_out_of_memory(pool, note_pool, &seen));
    FAILS(mc_pool_alloc(pool, queue, (size_t)1 << 50, 0, &block), MC_ERROR_OUT_OF_MEMORY,
          "size=1125899906842624");
    cr_assert_eq(seen, pool);
    OK(mc_pool_alloc(pool, queue, 1, 0, &block));
    OK(mc_block_query(device, block, &info));
    cr_assert(info.pool == pool && info.device == device);
    FAILS(mc_pool_destroy(pool), MC_ERROR_INVALID_ARGUMENT, "1 live blocks");
    OK(mc_pool_free(pool, block));
    OK(mc_pool_destroy(pool));
}

Test(handles, a_lent_queue_is_stale_once_it_is_left)
{
    if (!adapter_is("cuda")) cr_skip_test("needs CUDA's streams");
    mc_queue *lent;
    OK(mc_queue_enter(device, NULL, &lent));
    FAILS(mc_queue_destroy(lent), MC_ERROR_INVALID_ARGUMENT, "mc_queue_destroy");
    FAILS(mc_queue_leave(queue), MC_ERROR_INVALID_ARGUMENT, "mc_queue_leave");
    OK(mc_queue_wait(queue));
    OK(mc_queue_leave(lent));
    REJECTED(mc_queue_wait(lent), "queue=", "stale");
}

Test(handles, objects_of_different_devices_do_not_mix)
{
    mc_device *devices[2];
    size_t count;
    OK(mc_device_list(devices, 2, &count));
    if (count < 2) cr_skip_test("needs two devices");
    mc_queue *far;
    mc_event *event;
    void *there;
    OK(mc_queue_create(devices[1], &far));
    OK(mc_event_create(devices[1], &event));
    OK(mc_alloc(far, KIB, &there));
    char *here = take(KIB);

    FAILS(mc_event_record(event, queue), MC_ERROR_INVALID_ARGUMENT, "device");
    REJECTED(mc_free(far, here), "mc_free", block_text(here, KIB));
    REJECTED(mc_fill(far, here, "", 1, 1), "different devices", block_text(here, KIB));
    REJECTED(mc_sort(far, mc_ascending(MC_U8), here, 2), "keys=", "different devices");
    REJECTED(mc_copy_between(far, here, queue, there, KIB), "to=", "different devices");
    OK(mc_copy_between(far, there, queue, here, KIB));
    if (mc_device_enable_peer(devices[1], device) == MC_OK) {
        OK(mc_copy(far, there, here, KIB));
        REJECTED(mc_copy(queue, here, there, KIB), "from=", "different devices");
    }
    OK(mc_free(far, there));
    OK(mc_event_destroy(event));
    OK(mc_queue_destroy(far));
    OK(mc_free(queue, here));
}

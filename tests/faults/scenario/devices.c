/* Devices, queues, events and native handles. */
#include <string.h>

#include "scenario.h"

/* A driver that cannot be opened or asked must not hide the others, so it is only noted. */
static void expect_a_reason(void)
{
    mc_adapter_info adapters[16];
    size_t count, reasons = 0;
    BENCH_CHECK(step_was_disturbed());
    BENCH_OK(mc_adapter_list(adapters, BENCH_COUNT(adapters), &count));
    for (size_t i = 0; i < count && i < BENCH_COUNT(adapters); i++)
        reasons += adapters[i].state != MC_ADAPTER_DESELECTED && *adapters[i].reason;
    BENCH_CHECK(reasons > 0);
}

/* These make what a device keeps for good: its context, a stream of its own, and workers. */
static void use_for_the_first_time(void)
{
    mc_queue *queue;
    mc_pool *pool;
    void *block;
    STEP(mc_queue_create(device, &queue));
    STEP(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    STEP(mc_pool_calloc(pool, NULL, MIB + 1, 1, 0, &block));
    expect_colour(queue, block, MIB, 0);
    STEP(mc_pool_free(pool, block));
    STEP(mc_pool_trim(pool, 0));
    LAST_STEP(mc_queue_destroy(queue));
}

void use_devices(void)
{
    mc_device *devices[2] = {NULL, NULL};
    size_t count;
    STEP(mc_device_list(devices, 2, &count));
    if (!(device = devices[0])) {
        expect_a_reason();
        return;
    }
    uint64_t value;
    uint8_t uuid[16];
    STEP(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &value));
    BENCH_CHECK(value > 0);
    if (can(MC_CAN_REPORT_FREE_BYTES)) STEP(mc_device_get(device, MC_DEVICE_FREE_BYTES, &value));
    if (mc_device_uuid(device, uuid) == MC_OK) STEP(mc_device_uuid(device, uuid));
    STEP(mc_device_enable_peer(device, devices[count > 1]));
    use_for_the_first_time();
}

void use_queues(void)
{
    mc_queue *first, *second;
    mc_event *start, *end;
    mc_device *owner;
    void *block;
    bool finished;
    double seconds;
    STEP(mc_queue_create(device, &first));
    STEP(mc_queue_create(device, &second));
    STEP(mc_queue_device(first, &owner));
    STEP(mc_event_create(device, &start));
    STEP(mc_event_create(device, &end));
    BENCH_OK(mc_memory_alloc(owner, MC_MEMORY_DEVICE, KIB, &block));
    STEP(mc_event_record(start, first));
    paint(first, block, KIB, 1);
    STEP(mc_event_record(end, first));
    STEP(mc_queue_wait_event(second, end));
    expect_colour(second, block, KIB, 1);
    STEP(mc_event_wait(end));
    STEP(mc_event_query(end, &finished));
    STEP(mc_event_elapsed(start, end, &seconds));
    BENCH_CHECK(finished && seconds >= 0);
    LAST_STEP(mc_event_destroy(start));
    LAST_STEP(mc_event_destroy(end));
    paint(first, block, KIB, 2);
    STEP(mc_queue_wait(first));
    expect_colour(second, block, KIB, 2);
    paint(first, block, KIB, 3);
    LAST_STEP(mc_queue_destroy(first));
    expect_colour(second, block, KIB, 3);
    BENCH_OK(mc_memory_free(device, block));
    LAST_STEP(mc_queue_destroy(second));
}

/* The device keeps a queue for each stream that it has visited, so this keeps to one stream. */
static void visit_default_stream(void)
{
    mc_queue *lent;
    void *block;
    STEP(mc_queue_enter(device, NULL, &lent));
    STEP(mc_alloc(lent, KIB, &block));
    paint(lent, block, KIB, 5);
    expect_colour(lent, block, KIB, 5);
    STEP(mc_free(lent, block));
    LAST_STEP(mc_queue_leave(lent));
}

void use_native_handles(void)
{
    if (!can(MC_CAN_WRAP)) return;
    mc_queue *queue = open_queue(), *wrapper;
    mc_device *wrapped;
    void *context, *stream, *block;
    STEP(mc_device_native(device, &context, NULL));
    STEP(mc_device_wrap(device, context, &wrapped));
    BENCH_CHECK(wrapped == device);
    STEP(mc_queue_native(queue, &stream));
    STEP(mc_queue_wrap(device, stream, &wrapper));
    STEP(mc_alloc(wrapper, KIB, &block));
    paint(wrapper, block, KIB, 4);
    expect_colour(queue, block, KIB, 4);
    STEP(mc_free(wrapper, block));
    LAST_STEP(mc_queue_destroy(wrapper));
    BENCH_OK(mc_queue_destroy(queue));
    if (strcmp(mc_device_adapter(device), "cuda") == 0) visit_default_stream();
}

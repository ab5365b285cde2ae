/* Every ordered pair of the listed devices, a device with itself included. CTest also runs these
 * with all adapters at once. */
#include <stdlib.h>
#include <string.h>

#include "slow.h"

enum { MAX_DEVICES = 4 };

/* More than the stages of a copy through the host, and no multiple of them. */
static const size_t block_size = 13 * MIB + 4;

typedef struct {
    mc_device *device;
    mc_queue *queue;
    mc_program *program;
    mc_event *event;
    uint32_t *block;
} side;

static side open_side(mc_device *chosen)
{
    side opened = {.device = chosen, .program = build_slow_store(chosen)};
    OK(mc_queue_create(chosen, &opened.queue));
    OK(mc_event_create(chosen, &opened.event));
    OK(mc_memory_alloc(chosen, MC_MEMORY_DEVICE, block_size, (void **)&opened.block));
    return opened;
}

static void close_side(const side *opened)
{
    OK(mc_memory_free(opened->device, opened->block));
    OK(mc_event_destroy(opened->event));
    OK(mc_program_destroy(opened->program));
    OK(mc_queue_destroy(opened->queue));
}

static void for_each_pair(void (*check)(const side *to, const side *from))
{
    mc_device *devices[MAX_DEVICES];
    size_t count;
    OK(mc_device_list(devices, MAX_DEVICES, &count));
    if (count > MAX_DEVICES) count = MAX_DEVICES;
    cr_assert_gt(count, 0);
    side sides[MAX_DEVICES][2];
    for (size_t i = 0; i < 2 * count; i++)
        sides[i / 2][i % 2] = open_side(devices[i / 2]);
    for (size_t i = 0; i < count * count; i++)
        check(&sides[i / count][0], &sides[i % count][1]);
    for (size_t i = 0; i < 2 * count; i++)
        close_side(&sides[i / 2][i % 2]);
}

/* The slow stores come before the copy on both queues, and the fill comes after it. */
static void check_copy(const side *to, const side *from)
{
    static uint32_t round;
    size_t words = block_size / sizeof(uint32_t);
    uint32_t *sent = malloc(block_size);
    uint32_t *got = malloc(block_size);
    cr_assert(sent && got);
    round++;
    for (size_t i = 0; i < words; i++)
        sent[i] = (uint32_t)i + round;
    OK(mc_copy(from->queue, from->block, sent, block_size));
    store_slowly(from->queue, from->program, from->block, sent[0] = 1000 + round);
    store_slowly(to->queue, to->program, to->block + 1, 0);

    OK(mc_copy_between(to->queue, to->block, from->queue, from->block, block_size));
    OK(mc_fill(from->queue, from->block, "", 1, block_size));
    OK(mc_queue_wait(from->queue));
    OK(mc_copy(to->queue, got, to->block, block_size));
    cr_assert(memcmp(got, sent, block_size) == 0, "from %s to %s", mc_device_name(from->device),
              mc_device_name(to->device));
    free(sent);
    free(got);

    OK(mc_copy_between(to->queue, to->block, from->queue, from->block, 4));
    cr_assert_eq(read_word(to->queue, to->block), 0);
    cr_assert_eq(read_word(to->queue, to->block + 1), 1 + round);
}

Test(between, a_copy_is_in_order_with_both_queues)
{
    for_each_pair(check_copy);
}

static void check_event(const side *to, const side *from)
{
    bool finished;
    store_slowly(from->queue, from->program, from->block, 1);
    OK(mc_event_record(from->event, from->queue));
    OK(mc_queue_wait_event(to->queue, from->event));
    OK(mc_fill(to->queue, to->block, "", 1, 4));
    OK(mc_queue_wait(to->queue));
    OK(mc_event_query(from->event, &finished));
    cr_assert(finished);
}

Test(between, a_queue_follows_an_event_of_any_device)
{
    for_each_pair(check_event);
}

static void check_mixing(const side *to, const side *from)
{
    const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;
    FAILS(mc_copy_between(to->queue, to->block, NULL, from->block, 4), invalid, "from_queue");
    FAILS(mc_copy_between(to->queue, to->block, from->queue, NULL, 4), invalid, "from is NULL");
    FAILS(mc_device_enable_peer(to->device, NULL), invalid, "peer is NULL");
    if (to->device == from->device) return;
    double seconds;
    FAILS(mc_event_record(to->event, from->queue), invalid, "another device");
    FAILS(mc_event_elapsed(to->event, from->event, &seconds), invalid, "different devices");
    FAILS(mc_memory_free(to->device, from->block), invalid, "on this device");
    FAILS(MC_LAUNCH(to->queue, kernel_of(from->program, "store"), 1, 1, to->block, 0, 0), invalid,
          "another device");
}

Test(between, handles_of_different_devices_do_not_mix)
{
    for_each_pair(check_mixing);
}

static void check_peer(const side *to, const side *from)
{
    mc_status status = mc_device_enable_peer(to->device, from->device);
    cr_assert_eq(mc_device_enable_peer(to->device, from->device), status);
    if (to->device != from->device && status == MC_ERROR_UNSUPPORTED) return;
    OK(status);
    store_slowly(to->queue, to->program, from->block, 11);
    OK(mc_queue_wait(to->queue));
    cr_assert_eq(read_word(from->queue, from->block), 11);

    void *later;
    bool finished;
    OK(mc_memory_alloc(from->device, MC_MEMORY_DEVICE, 4, &later));
    store_slowly(to->queue, to->program, later, 12);
    OK(mc_event_record(to->event, to->queue));
    OK(mc_memory_free(from->device, later));
    OK(mc_event_query(to->event, &finished));
    cr_assert(finished, "the free waits for the peer's kernel");
}

Test(between, kernels_reach_the_memory_of_a_peer)
{
    for_each_pair(check_peer);
}

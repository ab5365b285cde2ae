/* Raw memory, mapped pages, copies, fills and hints. */
#include <string.h>

#include "scenario.h"

static void use_pages(mc_queue *queue)
{
    uint64_t page;
    void *base;
    BENCH_OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    STEP(mc_address_reserve(device, 4 * page, &base));
    STEP(mc_address_map(device, base, 3 * page));
    char *last = (char *)base + 2 * page;
    paint(queue, base, KIB, 1);
    paint(queue, last - KIB, 2 * KIB, 1);
    STEP(mc_address_unmap(device, base, 2 * page)) expect_colour(queue, base, KIB, 1);
    expect_colour(queue, last, KIB, 1);
    STEP(mc_address_unmap(device, last, page));
    STEP(mc_address_release(device, base));
}

static void use_raw(mc_queue *queue, mc_memory_kind kind)
{
    void *block;
    STEP(mc_memory_alloc(device, kind, 4 * KIB, &block));
    paint(queue, block, 4 * KIB, 2);
    STEP(mc_prefetch(queue, block, 4 * KIB, MC_TO_HOST));
    if (can(MC_CAN_ADVISE)) STEP(mc_advise(device, block, 4 * KIB, MC_ADVISE_READ_MOSTLY));
    expect_colour(queue, block, 4 * KIB, 2);
    paint(queue, block, 4 * KIB, 3);
    STEP(mc_memory_free(device, block));
}

void use_memory(void)
{
    mc_queue *queue = open_queue();
    use_raw(queue, MC_MEMORY_DEVICE);
    if (can(MC_CAN_HOST_MEMORY)) use_raw(queue, MC_MEMORY_HOST);
    if (can(MC_CAN_SHARED_MEMORY)) use_raw(queue, MC_MEMORY_SHARED);
    if (can(MC_CAN_MAP_PAGES)) use_pages(queue);
    BENCH_OK(mc_queue_destroy(queue));
}

static void expect_on_second_device(mc_queue *queue, const void *block, const char expected[12])
{
    mc_device *devices[2];
    mc_queue *other;
    size_t count;
    void *copy;
    char text[12];
    BENCH_OK(mc_device_list(devices, 2, &count));
    mc_device *second = devices[count > 1];
    BENCH_OK(mc_queue_create(second, &other));
    BENCH_OK(mc_memory_alloc(second, MC_MEMORY_DEVICE, sizeof text, &copy));
    paint(other, copy, sizeof text, 0);
    STEP(mc_copy_between(other, copy, queue, block, sizeof text));
    STEP(mc_copy(other, text, copy, sizeof text));
    BENCH_CHECK(memcmp(text, expected, sizeof text) == 0);
    BENCH_OK(mc_memory_free(second, copy));
    BENCH_OK(mc_queue_destroy(other));
}

void use_transfers(void)
{
    mc_queue *queue = open_queue();
    void *from, *to;
    BENCH_OK(mc_alloc(queue, 9, &from));
    BENCH_OK(mc_alloc(queue, 12, &to));
    paint(queue, from, 9, 0);
    paint(queue, to, 12, 0);
    STEP(mc_fill(queue, from, "abc", 3, 9));
    STEP(mc_copy_2d(queue, to, 4, from, 3, 3, 3));
    STEP(mc_fill_2d(queue, (char *)to + 3, 4, "-", 1, 1, 3));
    STEP(mc_copy(queue, to, "x", 1));
    expect_on_second_device(queue, to, "xbc-abc-abc-");
    BENCH_OK(mc_free(queue, from));
    BENCH_OK(mc_free(queue, to));
    BENCH_OK(mc_queue_destroy(queue));
}

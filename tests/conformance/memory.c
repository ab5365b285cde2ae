/* Raw memory and address ranges. */
#include <pthread.h>

#include "slow.h"

SUITE(memory);

static const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;

Test(memory, each_kind_is_aligned_and_reached_by_kernels)
{
    const bool available[] = {true, supports(MC_CAN_HOST_MEMORY), supports(MC_CAN_SHARED_MEMORY)};
    mc_program *program = build_slow_store(device);
    for (mc_memory_kind kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_SHARED; kind++) {
        void *block;
        cr_assert_eq(mc_memory_alloc(device, kind, 5, &block),
                     available[kind] ? MC_OK : MC_ERROR_UNSUPPORTED);
        if (!available[kind]) continue;
        cr_assert_eq((uintptr_t)block % 256, 0);
        store_slowly(queue, program, block, 7);
        cr_assert_eq(read_word(queue, block), 7);
        if (kind != MC_MEMORY_DEVICE) cr_assert_eq(*(uint32_t *)block, 7);
        OK(mc_memory_free(device, block));
    }
    OK(mc_program_destroy(program));
}

Test(memory, zero_null_and_too_much)
{
    void *block = &block;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 0, &block));
    cr_assert_null(block);
    OK(mc_memory_free(device, NULL));
    FAILS(mc_memory_alloc(device, MC_MEMORY_DEVICE, 1, NULL), invalid, "NULL");
    FAILS(mc_memory_alloc(device, (mc_memory_kind)3, 1, &block), invalid, "kind");
    for (mc_memory_kind kind = MC_MEMORY_DEVICE; kind <= MC_MEMORY_SHARED; kind++) {
        block = &block;
        FAILS(mc_memory_alloc(device, kind, SIZE_MAX, &block), MC_ERROR_OUT_OF_MEMORY,
              "18446744073709551615");
        cr_assert_null(block);
    }
    cr_assert_not_null(device_block(1));
}

Test(memory, double_interior_and_foreign_frees_are_refused)
{
    void *block;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 1000, &block));
    FAILS(mc_memory_free(device, (char *)block + 999), invalid, "inside the allocation");
    FAILS(mc_memory_free(device, (char *)block + 1000), invalid, "no live result");
    FAILS(mc_memory_free(device, &block), invalid, "no live result");
    FAILS(mc_address_release(device, block), invalid, "no live result");
    OK(mc_fill(queue, block, "x", 1, 1000));
    OK(mc_memory_free(device, block));
    FAILS(mc_memory_free(device, block), invalid, "no live result");
}

Test(memory, a_free_waits_for_the_work_of_every_queue)
{
    mc_program *program = build_slow_store(device);
    mc_event *after;
    void *block;
    bool finished;
    OK(mc_event_create(device, &after));
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, MIB, &block));
    store_slowly(queue, program, block, 1);
    OK(mc_event_record(after, queue));
    OK(mc_memory_free(device, block));
    OK(mc_event_query(after, &finished));
    cr_assert(finished);
    OK(mc_event_destroy(after));
    OK(mc_program_destroy(program));
}

enum { CONTESTED = 500 };

static void *free_all(void *blocks)
{
    uintptr_t freed = 0;
    for (size_t i = 0; i < CONTESTED; i++)
        freed += mc_memory_free(device, ((void **)blocks)[i * 7 % CONTESTED]) == MC_OK;
    return (void *)freed;
}

Test(memory, of_two_threads_that_free_a_block_one_succeeds)
{
    static void *blocks[CONTESTED];
    for (size_t i = 0; i < CONTESTED; i++)
        OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 1 + i, &blocks[i]));
    pthread_t rival;
    void *theirs;
    cr_assert_eq(pthread_create(&rival, NULL, free_all, blocks), 0);
    void *mine = free_all(blocks);
    pthread_join(rival, &theirs);
    cr_assert_eq((uintptr_t)mine + (uintptr_t)theirs, CONTESTED);
}

/* Gives 0 on a device that cannot map pages, having checked that it says so. */
static size_t reserve_pages(size_t count, char **base)
{
    uint64_t page;
    OK(mc_device_get(device, MC_DEVICE_PAGE_BYTES, &page));
    void *reserved;
    if (page)
        OK(mc_address_reserve(device, count * page, &reserved));
    else
        FAILS(mc_address_reserve(device, MIB, &reserved), MC_ERROR_UNSUPPORTED, "pages");
    *base = reserved;
    return page;
}

Test(memory, pages_are_mapped_and_unmapped_in_any_grouping)
{
    char *base;
    size_t page = reserve_pages(8, &base);
    if (!page) return;
    OK(mc_address_map(device, base, 2 * page));
    OK(mc_address_map(device, base + 2 * page, 3 * page));
    OK(mc_fill(queue, base, &(uint32_t){5}, 4, 5 * page));
    OK(mc_address_unmap(device, base + page, 2 * page));
    OK(mc_address_map(device, base + page, 2 * page));
    OK(mc_fill(queue, base + page, &(uint32_t){6}, 4, 2 * page));
    for (size_t i = 0; i < 5; i++)
        cr_assert_eq(read_word(queue, (uint32_t *)(base + i * page)), i == 1 || i == 2 ? 6 : 5);
    OK(mc_address_unmap(device, base, 5 * page));
    OK(mc_address_release(device, base));
}

Test(memory, misuse_of_a_reservation_is_refused)
{
    char *base;
    size_t page = reserve_pages(4, &base);
    if (!page) return;
    OK(mc_address_map(device, base + page, page));
    OK(mc_fill(queue, base + page, &(uint32_t){5}, 4, page));

    void *other = &other;
    FAILS(mc_address_reserve(device, page + 1, &other), invalid, "multiples");
    cr_assert_null(other);
    FAILS(mc_address_reserve(device, SIZE_MAX - page + 1, &other), MC_ERROR_OUT_OF_MEMORY, "size");
    FAILS(mc_address_map(device, base + 1, page), invalid, "multiples");
    FAILS(mc_address_map(device, NULL, page), invalid, "reservation");
    FAILS(mc_address_map(device, base + 3 * page, 2 * page), invalid, "reservation");
    FAILS(mc_address_map(device, base + 3 * page, SIZE_MAX - page + 1), invalid, "reservation");
    FAILS(mc_address_map(device, base, 3 * page), invalid, "already mapped");
    FAILS(mc_address_unmap(device, base + page, 2 * page), invalid, "not mapped");
    FAILS(mc_address_release(device, base), invalid, "1 of its pages");
    FAILS(mc_address_release(device, base + page), invalid, "no live result");
    FAILS(mc_memory_free(device, base), invalid, "no live result");
    OK(mc_address_reserve(device, 0, &other));
    OK(mc_address_map(device, NULL, 0));
    OK(mc_address_release(device, NULL));

    cr_assert_eq(read_word(queue, (uint32_t *)(base + page)), 5);
    OK(mc_address_unmap(device, base + page, page));
    FAILS(mc_address_unmap(device, base + page, page), invalid, "not mapped");
    OK(mc_address_release(device, base));
    FAILS(mc_address_release(device, base), invalid, "no live result");
}

/* Seeded random use of a heap, compared with what the host knows must be live. */
#include <stdlib.h>

#include "heap_fixture.h"

HEAP_SUITE(heap_model);

enum { ITEMS = 512 };

static uint64_t random_size(uint64_t *seed, unsigned bits)
{
    return 1 + next_random(seed) % ((uint64_t)16 << next_random(seed) % (bits - 3));
}

static void choose_step(heap_step *one, uint64_t *seed, unsigned bits)
{
    static const uint32_t with_block[] = {SKIP, SKIP, FREE, FREE, REALLOC};
    static const uint32_t without[] = {SKIP, MALLOC, MALLOC, ALIGNED, CALLOC};
    one->call = (one->block ? with_block : without)[next_random(seed) % 5];
    one->size = random_size(seed, one->call == CALLOC ? 10 : bits);
    one->other = (uint64_t)1 << next_random(seed) % (one->call == CALLOC ? 3 : 15);
}

/* Whether the heap_step asked for memory and did not get it. */
static bool was_refused(const heap_step *one)
{
    return one->call != SKIP && one->call != FREE && one->usable < one->size;
}

typedef struct {
    uint64_t blocks, bytes, address_sum;
} tally;

static bool add_block(void *block, size_t size, void *data)
{
    tally *sum = data;
    *sum = (tally){sum->blocks + 1, sum->bytes + size, sum->address_sum + (uintptr_t)block};
    return true;
}

static void expect_exact_figures(mc_heap *heap, const heap_step *steps, uint64_t refused)
{
    tally model = {0}, walked = {0};
    for (const heap_step *one = steps; one < steps + ITEMS; one++)
        if (one->block) add_block((void *)one->block, one->usable, &model);
    OK(mc_heap_check(heap));
    OK(mc_heap_walk(heap, add_block, &walked));
    cr_assert_arr_eq(&walked, &model, sizeof model);
    cr_assert_eq(expect_apart(heap, steps, ITEMS), heap_figure(heap, MC_HEAP_LIVE_BLOCKS));
    cr_assert_eq(heap_figure(heap, MC_HEAP_LIVE_BYTES), model.bytes);
    cr_assert_eq(heap_figure(heap, MC_HEAP_FAILED_MALLOCS), refused);
    cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), 0);
}

/* Leaves the heap in use, and gives the number of refusals. */
static uint64_t use_at_random(mc_heap *heap, uint64_t seed, unsigned bits, unsigned rounds)
{
    heap_step *steps = malloc_steps(ITEMS, 0);
    uint64_t refused = 0;
    for (unsigned round = 0; round < rounds; round++) {
        for (heap_step *one = steps; one < steps + ITEMS; one++)
            choose_step(one, &seed, bits);
        run_steps(heap, steps, ITEMS);
        for (const heap_step *one = steps; one < steps + ITEMS; one++)
            refused += was_refused(one);
        expect_exact_figures(heap, steps, refused);
    }
    free(steps);
    return refused;
}

Test(heap_model, a_roomy_heap_refuses_nothing)
{
    cr_assert_eq(use_at_random(heap_of(128 * MIB), 1, 17, 25), 0);
}

Test(heap_model, a_tight_heap_stays_exact)
{
    cr_assert_gt(use_at_random(heap_of(MC_HEAP_MIN_SIZE), 2, 12, 20), 0);
    cr_assert_gt(use_at_random(heap_of(2 * MIB), 3, 17, 20), 0);
}

Test(heap_model, available_is_what_then_succeeds)
{
    const size_t sizes[] = {200, 1050, 2100, 4096, 8200, 24576, 24577, 70000, 600000, 5 * MIB};
    mc_heap *heap = heap_of(24 * MIB);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        use_at_random(heap, 10 + i, 18, 4);
        for (size_t size = sizes[i]; size >= sizes[i] / 5; size /= 4) {
            uint64_t count = available(heap, size);
            cr_assert_eq(run_step(heap, (heap_step){.call = ESTIMATE, .size = size}).usable, count);
            cr_assert_eq(exhaust(heap, size, size).blocks, count, "blocks of %zu", size);
        }
        OK(mc_heap_reset(heap));
    }
}

Test(heap_model, blocks_change_hands_within_a_kernel)
{
    enum { MAILBOXES = 256 };
    uint32_t *mailboxes = device_block((MAILBOXES + 1) * sizeof *mailboxes), wrong;
    const size_t heap_sizes[] = {64 * MIB, MIB};
    for (uint32_t i = 0; i < 2; i++) {
        mc_heap *heap = heap_of(heap_sizes[i]);
        LAUNCH("trade", 2048, heap, mailboxes, MAILBOXES, simulated() ? 4 : 100, 60000, i,
               mailboxes + MAILBOXES);
        cr_assert_gt(heap_figure(heap, MC_HEAP_LIVE_BLOCKS), 0);
        OK(mc_heap_check(heap));
        LAUNCH("trade", MAILBOXES, heap, mailboxes, MAILBOXES, 1, 0, 0, mailboxes + MAILBOXES);
        download(&wrong, mailboxes + MAILBOXES, sizeof wrong);
        cr_assert_eq(wrong, 0);
        cr_assert_eq(heap_figure(heap, MC_HEAP_BAD_FREES), 0);
        cr_assert_eq(heap_figure(heap, MC_HEAP_FREE_BYTES), heap_figure(heap, MC_HEAP_CAPACITY));
    }
}

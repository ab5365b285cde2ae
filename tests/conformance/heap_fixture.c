#include "heap_fixture.h"

#include <stdlib.h>

#define EXPANDED_SOURCE(...) SOURCE(__VA_ARGS__)

/* clang-format off */
static const char source[] = EXPANDED_SOURCE(
    HEAP_STEP_TYPES
    typedef MC_GLOBAL uint32_t *words;

    /* The first words of a block, then one in 509, so that huge blocks stay cheap. */
    MC_FUNCTION uint64_t next_word(uint64_t i) { return i < 8 ? i + 1 : i < 65536 ? i + 509 : i * 2; }

    MC_FUNCTION void stamp(words block, uint64_t size, uint32_t first)
    {
        for (uint64_t i = 0; i < size / 4; i = next_word(i)) block[i] = first + (uint32_t)i;
        if (size >= 4) block[size / 4 - 1] = first + (uint32_t)(size / 4 - 1);
    }

    MC_FUNCTION uint32_t count_wrong(words block, uint64_t size, uint64_t kept, uint32_t first)
    {
        uint32_t wrong = 0;
        for (uint64_t i = 0; i < size / 4 && i < kept / 4; i = next_word(i))
            wrong += block[i] != first + (uint32_t)i;
        if (size >= 4 && size <= kept) wrong += block[size / 4 - 1] != first + (uint32_t)(size / 4 - 1);
        return wrong;
    }

    MC_FUNCTION void carry_out(mc_heap_ref heap, MC_GLOBAL heap_step *s)
    {
        words block = (words)s->block;
        uint32_t call = s->call;
        if (call == SKIP) return;
        if (call == ESTIMATE) {
            s->usable = mc_heap_estimate_available(heap, s->size);
            return;
        }
        if (call == FREE) s->wrong += count_wrong(block, s->usable, s->usable, s->stamp);
        if (call == FREE || call == FREE_ANY) {
            mc_heap_free(heap, block);
            s->block = s->usable = 0;
            return;
        }
        if (call == MALLOC) block = (words)mc_heap_malloc(heap, s->size);
        if (call == ALIGNED) block = (words)mc_heap_aligned_alloc(heap, s->other, s->size);
        if (call == CALLOC) {
            block = (words)mc_heap_calloc(heap, s->other, s->size);
            for (uint64_t i = 0; block && i < s->other * s->size / 4; i++) s->wrong += block[i] != 0;
        }
        if (call == REALLOC) {
            words moved = (words)mc_heap_realloc(heap, block, s->size);
            if (moved) s->wrong += count_wrong(moved, s->usable, s->size, s->stamp);
            if (moved || !s->size) block = moved;
        }
        s->block = (uint64_t)block;
        s->usable = mc_heap_usable_size(heap, block);
        if (call != MEASURE) stamp(block, s->usable, s->stamp);
    }

    MC_KERNEL void carry_out_steps(mc_heap_ref heap, MC_GLOBAL heap_step *steps, uint64_t count,
                                   uint64_t each)
    {
        for (uint64_t i = mc_global_id() * each; i < count && i < (mc_global_id() + 1) * each; i++)
            carry_out(heap, steps + i);
    }

    MC_FUNCTION uint32_t draw(uint32_t *state, uint32_t choices)
    {
        *state = *state * 747796405u + 2891336453u;
        uint32_t mixed = (*state ^ *state >> 15) * 0x85ebca6bu;
        return (uint32_t)((uint64_t)mixed * choices >> 32);
    }

    MC_KERNEL void exhaust(mc_heap_ref heap, uint64_t least, uint32_t choices, MC_GLOBAL uint64_t *haul)
    {
        uint32_t state = 1;
        uint64_t blocks = 0, bytes = 0;
        if (mc_global_id() > 0) return;
        for (;; blocks++) {
            uint64_t size = least + draw(&state, choices);
            if (!mc_heap_malloc(heap, size)) break;
            bytes += size;
        }
        haul[0] = blocks;
        haul[1] = bytes;
    }

    MC_KERNEL void count_served(mc_heap_ref heap, uint64_t size, MC_GLOBAL uint32_t *served)
    {
        if (mc_heap_malloc(heap, size)) mc_atomic_add(served, 1);
    }

    /* Each item puts a stamped block into a mailbox, and frees what another item left there. With
     * `most` 0 it only empties the mailboxes. Blocks are named by their distance from the heap. */
    MC_KERNEL void trade(mc_heap_ref heap, MC_GLOBAL uint32_t *mailboxes, uint32_t count,
                         uint32_t rounds, uint32_t most, uint32_t seed, MC_GLOBAL uint32_t *wrong)
    {
        uint32_t id = (uint32_t)mc_global_id(), state = seed * 0x9e3779b9u + id;
        for (uint32_t round = 0; round < rounds; round++) {
            uint32_t name = 0;
            if (most) {
                uint32_t size = 8 + draw(&state, 1 + (most >> draw(&state, 3) * 4));
                words block = (words)mc_heap_malloc(heap, size);
                if (block) {
                    name = (uint32_t)(((uint64_t)block - (uint64_t)heap) / 16);
                    block[0] = size;
                    stamp(block + 1, size - 4, state);
                }
            }
            mc_fence();
            name = mc_atomic_exchange(mailboxes + (most ? draw(&state, count) : id % count), name);
            mc_fence();
            if (!name) continue;
            words block = (words)((uint64_t)heap + (uint64_t)name * 16);
            if (block[0] > mc_heap_usable_size(heap, block) ||
                count_wrong(block + 1, block[0] - 4, block[0], block[1]))
                mc_atomic_add(wrong, 1);
            mc_heap_free(heap, block);
        }
    }
);
/* clang-format on */

enum { MAX_HEAPS = 64 };
static mc_heap *heaps[MAX_HEAPS];
static size_t heap_count;

void close_heaps(void)
{
    while (heap_count) {
        mc_heap *heap = heaps[--heap_count];
        if (mc_heap_check(heap) != MC_OK) {
            cr_log_error("%s", mc_last_error());
            abort(); /* Criterion does not fail a test for an assertion in its teardown */
        }
        mc_heap_destroy(heap);
    }
    close_device();
}

mc_heap *heap_with(mc_heap_options options)
{
    cr_assert_lt(heap_count, MAX_HEAPS);
    OK(mc_heap_create_with(device, &options, &heaps[heap_count]));
    return heaps[heap_count++];
}

mc_heap *heap_of(size_t size)
{
    return heap_with((mc_heap_options){.size = size});
}

uint64_t heap_figure(mc_heap *heap, mc_heap_key key)
{
    uint64_t value;
    OK(mc_heap_get(heap, key, &value));
    return value;
}

uint64_t available(mc_heap *heap, size_t size)
{
    uint64_t count;
    OK(mc_heap_available(heap, size, &count));
    return count;
}

mc_kernel *heap_kernel(const char *name)
{
    static mc_program *program;
    if (!program) program = build(source, NULL);
    return kernel_of(program, name);
}

static void run(mc_heap *heap, heap_step *steps, size_t count, size_t each)
{
    void *copy;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, count * sizeof *steps, &copy));
    OK(mc_copy(queue, copy, steps, count * sizeof *steps));
    LAUNCH("carry_out_steps", count / each, heap, copy, count, each);
    download(steps, copy, count * sizeof *steps);
    OK(mc_memory_free(device, copy));
    for (size_t i = 0; i < count; i++)
        if (steps[i].wrong) cr_assert_fail("step %zu found wrong words in its block", i);
}

void run_steps(mc_heap *heap, heap_step *steps, size_t count)
{
    run(heap, steps, count, 1);
}

void run_steps_in_order(mc_heap *heap, heap_step *steps, size_t count)
{
    run(heap, steps, count, count);
}

heap_step run_step(mc_heap *heap, heap_step one)
{
    run_steps(heap, &one, 1);
    return one;
}

heap_step *malloc_steps(size_t count, size_t size)
{
    heap_step *steps = calloc(count, sizeof *steps);
    cr_assert_not_null(steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = (heap_step){.call = MALLOC, .stamp = (uint32_t)i * 7919, .size = size};
    return steps;
}

void free_blocks(mc_heap *heap, heap_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        steps[i].call = FREE;
    run_steps(heap, steps, count);
}

static int by_address(const void *a, const void *b)
{
    uint64_t left = ((const heap_step *)a)->block, right = ((const heap_step *)b)->block;
    return (left > right) - (left < right);
}

size_t expect_apart(mc_heap *heap, const heap_step *steps, size_t count)
{
    heap_step *sorted = malloc_steps(count, 0);
    size_t blocks = 0;
    for (size_t i = 0; i < count; i++)
        if (steps[i].block) sorted[blocks++] = steps[i];
    qsort(sorted, blocks, sizeof *sorted, by_address);
    uint64_t start = (uintptr_t)mc_heap_address(heap), end = start;
    for (const heap_step *one = sorted; one < sorted + blocks; one++) {
        if (one->block < end || one->block % 16 || !one->usable)
            cr_assert_fail("the block at %#lx overlaps, is misaligned or is not live", one->block);
        end = one->block + one->usable;
    }
    cr_assert_leq(end, start + heap_figure(heap, MC_HEAP_SIZE));
    free(sorted);
    return blocks;
}

haul exhaust(mc_heap *heap, size_t least, size_t most)
{
    static void *on_device;
    if (!on_device) on_device = device_block(sizeof(haul));
    haul result;
    LAUNCH("exhaust", 1, heap, least, most - least + 1, on_device);
    download(&result, on_device, sizeof result);
    return result;
}

uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 33;
}

#include "heap/plan.h"

#include <sys/param.h>

_Static_assert(offsetof(mc_heap_header, rover) == 256 &&
                   offsetof(mc_heap_header, failed_mallocs) == 384 &&
                   offsetof(mc_heap_header, plans) == 512,
               "the header's busy fields each have a cache line");
_Static_assert(MC_HEAP_MAX_SIZE / MC_HEAP_PAGE / MC_HEAP_LEAF_PAGES <=
                   1u << 4 * (MC_HEAP_MAX_LEVELS - 1),
               "the trees of the largest heap fit");

enum {
    HEADER_ALIGNMENT = 256, /* leaves a warp room to match on a heap and a class at once */
    ARRAY_ALIGNMENT = 128,
    /* A class's slabs that are open for concurrent callers add up to this share of the heap. */
    CLASS_SHARE = 1024,
    /* Up to this class, a whole warp fills less than a page, and must share slabs with others. */
    LAST_TINY_CLASS = 8,
    MAX_SHARDS = 256,
    MAX_SPARE_PAGES = 512 /* one cache line of their bits */
};

/* The share of a slab's bytes that lies behind its last block. */
static double tail_waste(uint32_t pages, uint32_t size)
{
    return (double)(pages * MC_HEAP_PAGE % size) / (pages * MC_HEAP_PAGE);
}

/* The length with the least waste, from half of `target` up. A length above `target`, up to
 * `limit`, is taken only while the waste is not tolerable. Long slabs cost a small heap with many
 * sizes, so only the classes that exist to fit a power of two and a header insist on a tight fit.
 */
static uint32_t choose_slab_pages(uint32_t size, uint32_t target, uint32_t limit)
{
    double tolerable = size % 33 == 0 && powerof2(size / 33) ? 1.0 / 128 : 1.0 / 32;
    uint32_t fewest = mc_heap_pages_for(size);
    limit = MIN(limit, MC_HEAP_MAX_SLAB_BLOCKS * size / MC_HEAP_PAGE);
    target = MIN(target, limit);
    uint32_t best = MAX(fewest, target / 2 + 1);
    for (uint32_t pages = best + 1; pages <= limit; pages++) {
        if (pages > target && tail_waste(best, size) <= tolerable) break;
        if (tail_waste(pages, size) <= tail_waste(best, size)) best = pages;
    }
    return best;
}

/* Returns the number of cursors. */
static uint32_t plan_classes(mc_heap_header *header, size_t size,
                             const mc_device_description *device)
{
    uint64_t units = MAX(device->compute_units, 1);
    uint64_t share = size / CLASS_SHARE;
    uint64_t open_slabs = header->scatter ? 4 : MIN(units, 8);
    uint32_t target = (uint32_t)MIN(share / open_slabs / MC_HEAP_PAGE, MC_HEAP_MAX_SLAB_PAGES);
    uint32_t limit = (uint32_t)MIN(size / MC_HEAP_PAGE / 32, MC_HEAP_MAX_SLAB_PAGES);
    uint64_t most_shards = header->scatter ? MAX_SHARDS : MIN(4 * units, MAX_SHARDS);

    header->spare_pages = (uint32_t)MIN(4 * share / units / MC_HEAP_PAGE, MAX_SPARE_PAGES);

    uint32_t cursors = 0;
    for (uint32_t size_class = 1; size_class < MC_HEAP_LARGE; size_class++) {
        uint32_t block = mc_heap_class_size(size_class);
        uint32_t pages = choose_slab_pages(block, target, limit);
        uint64_t open_bytes = size_class <= LAST_TINY_CLASS ? 4 * share : share;
        uint64_t shards = MIN(open_bytes / MC_HEAP_PAGE / pages, most_shards);
        mc_heap_class_plan *plan = &header->plans[size_class];
        plan->first_cursor = cursors;
        plan->slab_pages = (uint8_t)pages;
        plan->shard_mask = (uint8_t)((1u << mc_highest_bit((uint32_t)shards | 1)) - 1);
        plan->batch = (uint16_t)MAX(MIN(share / units / block, MC_HEAP_MAX_SLAB_BLOCKS), 1);
        cursors += plan->shard_mask + 1u;
    }
    return cursors;
}

static void plan_trees(mc_heap_header *header, uint32_t leaves)
{
    uint32_t level = 0;
    header->tree_nodes = 0;
    for (uint32_t nodes = leaves;; nodes = howmany(nodes, MC_HEAP_FAN_OUT), level++) {
        header->tree_nodes += nodes;
        header->level_start[level + 1] = header->tree_nodes;
        if (nodes == 1) break;
    }
    header->root_level = level;
}

static void plan_arrays(heap_plan *plan, uint32_t pages, uint32_t cursors)
{
    mc_heap_header *header = &plan->header;
    uint32_t leaves = howmany(pages, MC_HEAP_LEAF_PAGES);
    header->page_count = pages;
    plan_trees(header, leaves);
    const uint64_t words[MC_HEAP_ARRAYS] = {
        [MC_HEAP_HINTS] = (uint64_t)header->tree_nodes * MC_HEAP_LARGE,
        [MC_HEAP_UNLISTED] = MC_HEAP_LARGE,
        [MC_HEAP_CURSORS] = cursors,
        [MC_HEAP_TAKEN] = (uint64_t)leaves * MC_HEAP_LEAF_PAGES / 32,
        [MC_HEAP_HEADS] = (uint64_t)leaves * MC_HEAP_LEAF_PAGES / 32,
        [MC_HEAP_STATES] = (uint64_t)leaves * MC_HEAP_LEAF_PAGES,
        [MC_HEAP_LENGTHS] = howmany((uint64_t)leaves * MC_HEAP_LEAF_PAGES, MC_HEAP_MIN_LARGE_PAGES),
        [MC_HEAP_SLOTS] = (uint64_t)pages * MC_HEAP_SLOT_WORDS_PER_PAGE,
    };
    plan->end = header->first_page + (uint64_t)pages * MC_HEAP_PAGE;
    for (unsigned array = 0; array < MC_HEAP_ARRAYS; array++) {
        header->arrays[array] = roundup(plan->end, ARRAY_ALIGNMENT);
        plan->end = header->arrays[array] + words[array] * sizeof(uint32_t);
    }
}

void heap_plan_make(heap_plan *plan, void *memory, size_t size, size_t alignment,
                    const mc_device_description *device)
{
    size_t skipped = -(uintptr_t)memory % HEADER_ALIGNMENT;
    *plan = (heap_plan){.base = (char *)memory + skipped};
    uintptr_t base = (uintptr_t)plan->base;
    mc_heap_header *header = &plan->header;
    header->layout = MC_HEAP_LAYOUT;
    header->first_page = roundup(base + sizeof *header, (uintptr_t)MC_HEAP_PAGE) - base;
    header->alignment_mask = (uint32_t)MAX(alignment, 16) - 1;
    header->scatter = device->type != MC_DEVICE_CPU;
    uint32_t cursors = plan_classes(header, size, device);

    /* The metadata grows with the pages, so bisect for the most that fit. */
    uint32_t fit = 1, too_many = (uint32_t)(size / MC_HEAP_PAGE);
    while (too_many - fit > 1) {
        uint32_t pages = fit + (too_many - fit) / 2;
        plan_arrays(plan, pages, cursors);
        *(skipped + plan->end <= size ? &fit : &too_many) = pages;
    }
    plan_arrays(plan, fit, cursors);
}

/* mc_heap_check: every invariant of the metadata that holds between kernels. Reading the image has
 * already checked the header, and that the runs lie apart inside the heap. */
#include "heap/image.h"

/* Pages [start, end) are all taken or all free. Only the first of a run has a state. */
static mc_status check_pages(mc_heap_ref ref, uint32_t start, uint32_t end, bool taken)
{
    uint32_t wrong = mc_pages_next(ref, start, end, !taken);
    if (wrong < end)
        return heap_fail_damaged("page %u is marked %s", wrong,
                                 taken ? "free inside a run" : "taken outside any run");
    for (uint32_t page = start + taken; page < end; page++)
        if (*mc_heap_state(ref, page))
            return heap_fail_damaged("page %u has a state, but starts no run", page);
    return MC_OK;
}

/* Exactly `live` slots of pages [start, end) are set, all among the first `capacity`. */
static mc_status check_slots(mc_heap_ref ref, uint32_t start, uint32_t end, uint32_t capacity,
                             uint32_t live)
{
    const uint32_t *slots = mc_heap_slots(ref, start);
    uint32_t set = 0;
    for (uint64_t word = 0; word < (uint64_t)(end - start) * MC_HEAP_SLOT_WORDS_PER_PAGE; word++) {
        if (!slots[word]) continue;
        if (word * 32 + mc_highest_bit(slots[word]) >= capacity)
            return heap_fail_damaged("a block is marked live where none is, from page %u on",
                                     start);
        set += mc_popcount(slots[word]);
    }
    if (set == live) return MC_OK;
    return heap_fail_damaged("the slab at page %u counts %u blocks, but marks %u", start, live,
                             set);
}

static bool is_hinted(mc_heap_ref ref, uint32_t tree, uint32_t leaf, uint32_t bound)
{
    for (uint32_t level = 0; level <= ref->root_level; level++, leaf /= MC_HEAP_FAN_OUT)
        if (mc_hint_bound(mc_tree_node(ref, tree, level, leaf)) < bound) return false;
    return true;
}

static bool can_be_found(mc_heap_ref ref, uint32_t slab, uint32_t size_class)
{
    if (is_hinted(ref, size_class, slab / MC_HEAP_LEAF_PAGES, MC_ROOM_CRUMBS)) return true;
    for (uint32_t shard = 0; shard <= ref->plans[size_class].shard_mask; shard++)
        if (*mc_class_cursor(ref, size_class, shard) == mc_cursor_make(slab))
            return mc_hint_bound(mc_class_unlisted(ref, size_class)) != 0;
    return false;
}

static mc_status check_run(mc_heap_ref ref, const heap_run *run)
{
    uint32_t end = run->start + run->pages, size_class = mc_state_class(run->state);
    KIT_TRY(check_pages(ref, run->start, end, true));
    if (!mc_state_is_slab(run->state)) {
        if (run->state != mc_state_make(MC_HEAP_LARGE, 1) || run->pages < MC_HEAP_MIN_LARGE_PAGES)
            return heap_fail_damaged("the large block at page %u has a bad state", run->start);
        return check_slots(ref, run->start, end, 0, 0);
    }
    if (!heap_run_live_blocks(run))
        return heap_fail_damaged("the slab at page %u is empty, but was kept", run->start);
    if (mc_state_room(run->state, size_class) && !can_be_found(ref, run->start, size_class))
        return heap_fail_damaged("no search would find the room in the slab at page %u",
                                 run->start);
    return check_slots(ref, run->start, end, heap_run_capacity(run), heap_run_live_blocks(run));
}

static mc_status check_gap(mc_heap_ref ref, uint32_t start, uint32_t end)
{
    KIT_TRY(check_pages(ref, start, end, false));
    return check_slots(ref, start, end, 0, 0);
}

static mc_status check_cursors(mc_heap_ref ref)
{
    for (uint32_t size_class = 1; size_class < MC_HEAP_LARGE; size_class++) {
        for (uint32_t shard = 0; shard <= ref->plans[size_class].shard_mask; shard++) {
            uint32_t cursor = *mc_class_cursor(ref, size_class, shard);
            if (cursor & MC_CURSOR_REFILLING || cursor >= mc_cursor_make(ref->page_count))
                return heap_fail_damaged("a cursor of the %u-byte class is %#x",
                                         mc_heap_class_size(size_class), cursor);
        }
    }
    return MC_OK;
}

static mc_status check_image(const heap_image *image)
{
    mc_heap_ref ref = image->ref;
    uint32_t checked = 0;
    for (const heap_run *run = image->runs; run < image->runs + image->run_count; run++) {
        KIT_TRY(check_gap(ref, checked, run->start));
        KIT_TRY(check_run(ref, run));
        checked = run->start + run->pages;
    }
    KIT_TRY(check_gap(ref, checked, ref->page_count));
    for (uint32_t leaf = 0; leaf < ref->level_start[1]; leaf++)
        if (!is_hinted(ref, 0, leaf, mc_pages_leaf_bound(ref, leaf)))
            return heap_fail_damaged("no search would find the free pages from page %u on",
                                     leaf * MC_HEAP_LEAF_PAGES);
    return check_cursors(ref);
}

static mc_status check(mc_heap *heap)
{
    heap_image image;
    KIT_TRY(heap_image_take(&image, heap, MC_HEAP_SLOTS));
    mc_status status = check_image(&image);
    heap_image_destroy(&image);
    return status;
}

mc_status kit_heap_check(mc_heap *heap)
{
    return kit_finish(check(heap), "mc_heap_check");
}

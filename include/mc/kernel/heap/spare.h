/* A native CPU worker's spare pages: one run that it has taken, but that is no slab or block. New
 * slabs and the shorter large blocks are cut from its start, and such blocks join it when they are
 * freed, so that workers seldom meet at the rover and the hints.
 *
 * Pages are taken ahead for large blocks only while those are of one length. Mixed ones need the
 * heap's first fit: cut in a row, they would leave a tenth of the heap in gaps. But where the
 * newest block has been freed, as scratch space is, the next may have any length. */
#ifndef MC_KERNEL_HEAP_SPARE_H
#define MC_KERNEL_HEAP_SPARE_H

/* A large block goes through the spare pages if this many like it would fit there. */
#define MC_SPARE_LEAST_BLOCKS 4u

/* Pages are taken ahead once this many mallocs in a row have had its length. */
#define MC_SPARE_REPEATS 4u

typedef struct {
    mc_run run;
    uint32_t next;    /* the pages to take next; doubles, so that small kernels hold little */
    uint32_t unit;    /* the pages of each large block in it; 0 for slabs, MC_HEAP_NONE for a mix */
    uint32_t repeats; /* of that unit, up to MC_SPARE_REPEATS */
    bool reopens;     /* it starts where the newest block did, whose head bit is still set */
} mc_spare;

MC_FUNCTION void mc_spare_forget(mc_heap_ref heap, mc_spare *spare)
{
    if (spare->reopens) mc_run_forget(heap, spare->run.start);
    spare->reopens = false;
}

MC_FUNCTION void mc_spare_return(mc_heap_ref heap, mc_spare *spare)
{
    mc_spare_forget(heap, spare);
    if (spare->run.count) mc_pages_release(heap, spare->run.start, spare->run.count);
    spare->run.count = 0;
}

/* Starts afresh, unless the pages are for this `unit` already. */
MC_FUNCTION void mc_spare_devote(mc_heap_ref heap, mc_spare *spare, uint32_t unit)
{
    if (spare->unit == unit) return;
    mc_spare_return(heap, spare);
    spare->next = spare->repeats = 0;
    spare->unit = unit;
}

/* Returns what is left, and gives how many runs of `pages` to take instead. With whole runs, one
 * size alone cuts the heap as uncached calls do, which mc_heap_survey counts on. */
MC_FUNCTION uint32_t mc_spare_renew(mc_heap_ref heap, mc_spare *spare, uint32_t pages)
{
    mc_spare_return(heap, spare);
    uint32_t runs = mc_max_u32(spare->next / pages, 1);
    spare->next = mc_min_u32(2 * runs * pages, heap->spare_pages);
    return runs;
}

MC_FUNCTION mc_run mc_spare_cut(mc_spare *spare, uint32_t pages)
{
    mc_run run = {spare->run.start, mc_min_u32(pages, spare->run.count)};
    spare->run.start += run.count;
    spare->run.count -= run.count;
    spare->reopens = false;
    return run;
}

MC_FUNCTION mc_run mc_spare_cut_slab(mc_heap_ref heap, mc_spare *spare, uint32_t size_class)
{
    uint32_t pages = heap->plans[size_class].slab_pages;
    mc_spare_devote(heap, spare, 0);
    if (spare->run.count < (pages + 1) / 2 || !mc_heap_blocks_in(spare->run.count, size_class))
        spare->run =
            mc_slab_take_pages(heap, size_class, pages, mc_spare_renew(heap, spare, pages));
    return mc_spare_cut(spare, pages);
}

/* Writes as little as it can, since the metadata of two workers' blocks share cache lines. */
MC_FUNCTION char *mc_spare_reopen(mc_heap_ref heap, mc_spare *spare, uint32_t pages)
{
    uint32_t start = mc_spare_cut(spare, pages).start;
    if (spare->unit != pages) spare->unit = MC_HEAP_NONE;
    if (mc_atomic_load(mc_heap_length(heap, start)) != pages)
        mc_atomic_store(mc_heap_length(heap, start), pages);
    mc_atomic_add(mc_heap_state(heap, start), mc_state_make(MC_HEAP_LARGE, 1));
    return mc_heap_page_address(heap, start);
}

/* A large block. NULL sends the caller the uncached way. */
MC_FUNCTION char *mc_spare_malloc(mc_heap_ref heap, mc_spare *spare, uint64_t last_byte)
{
    if (last_byte / MC_HEAP_PAGE >= heap->spare_pages / MC_SPARE_LEAST_BLOCKS) return NULL;
    uint32_t pages = mc_large_pages(last_byte);
    if (spare->reopens && spare->run.count >= pages) return mc_spare_reopen(heap, spare, pages);
    mc_spare_devote(heap, spare, pages);
    spare->repeats = mc_min_u32(spare->repeats + 1, MC_SPARE_REPEATS);
    if (spare->run.count < pages) {
        if (spare->repeats < MC_SPARE_REPEATS) spare->next = 0;
        spare->run = mc_pages_take(heap, pages, pages * mc_spare_renew(heap, spare, pages), true);
    }
    return spare->run.count ? mc_large_open(heap, mc_spare_cut(spare, pages).start, pages) : NULL;
}

/* Frees the large block at a page. Returns whether it was live. */
MC_FUNCTION bool mc_spare_free(mc_heap_ref heap, mc_spare *spare, uint32_t start)
{
    uint32_t pages = mc_large_retire(heap, start);
    if (!pages) return false;
    if (pages > heap->spare_pages / MC_SPARE_LEAST_BLOCKS) {
        mc_run_close(heap, start, pages);
        return true;
    }
    mc_run *run = &spare->run;
    bool newest = start + pages == run->start, adjoins = newest || run->start + run->count == start;
    if (!adjoins || run->count + pages > heap->spare_pages) mc_spare_return(heap, spare);
    if (newest)
        mc_spare_forget(heap, spare);
    else
        mc_run_forget(heap, start);
    spare->reopens |= newest;
    run->start = run->count ? mc_min_u32(run->start, start) : start;
    run->count += pages;
    if (spare->unit != pages) spare->unit = MC_HEAP_NONE;
    return true;
}

#endif

/* A heap's live blocks, copied to the host at the same offsets. */
#include <stdlib.h>
#include <sys/mman.h>

#include "heap/image.h"

/* Copying a gap of this many pages costs less than starting another copy. */
enum { BRIDGED_GAP = 64 };

/* In a copy this long, the faults on small pages would take longer than the copying. */
#define LONG_COPY ((size_t)2 << 20)

struct mc_heap_snapshot {
    const mc_table *table;
    heap_image image;
    char *pages; /* up to the last run; free pages in between stay untouched and cost nothing */
    size_t size;
    uint32_t *runs_before; /* each word of the heads */
};

static size_t start_of(const heap_run *run)
{
    return (size_t)run->start * MC_HEAP_PAGE;
}

static size_t end_of(const heap_run *run)
{
    return start_of(run) + (size_t)run->pages * MC_HEAP_PAGE;
}

static mc_status copy_pages(mc_heap_snapshot *snapshot, mc_heap *heap)
{
    const heap_image *image = &snapshot->image;
    if (!image->run_count) return MC_OK;
    const heap_run *last = &image->runs[image->run_count - 1];
    void *pages = mmap(NULL, end_of(last), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return kit_fail_host_memory();
    snapshot->pages = pages;
    snapshot->size = end_of(last);

    const heap_run *first = image->runs;
    for (const heap_run *run = first; run <= last; run++) {
        if (run < last && run[1].start - (run->start + run->pages) <= BRIDGED_GAP) continue;
        char *copy = snapshot->pages + start_of(first);
        size_t size = end_of(run) - start_of(first);
        if (size >= LONG_COPY) madvise(copy, size, MADV_HUGEPAGE);
        KIT_TRY(heap_copy(heap, copy, heap_plan_page(&image->plan, first->start), size));
        first = run + 1;
    }
    return MC_OK;
}

static mc_status index_runs(mc_heap_snapshot *snapshot)
{
    mc_heap_ref ref = snapshot->image.ref;
    uint32_t words = (ref->page_count + 31) / 32;
    snapshot->runs_before = calloc(words, sizeof *snapshot->runs_before);
    if (!snapshot->runs_before) return kit_fail_host_memory();
    for (uint32_t word = 0, runs = 0; word < words; word++) {
        snapshot->runs_before[word] = runs;
        runs += mc_popcount(mc_heap_array(ref, MC_HEAP_HEADS)[word]);
    }
    return MC_OK;
}

mc_status kit_heap_snapshot_destroy(mc_heap_snapshot *snapshot)
{
    if (snapshot->pages) munmap(snapshot->pages, snapshot->size);
    heap_image_destroy(&snapshot->image);
    free(snapshot->runs_before);
    free(snapshot);
    return MC_OK;
}

static mc_status create(mc_heap *heap, mc_heap_snapshot **snapshot)
{
    KIT_REQUIRE(snapshot);
    *snapshot = NULL;
    heap_image image;
    KIT_TRY(heap_image_read(&image, heap, MC_HEAP_SLOTS));
    mc_heap_snapshot *created = malloc(sizeof *created);
    if (!created) {
        heap_image_destroy(&image);
        return kit_fail_host_memory();
    }
    *created = (mc_heap_snapshot){.table = heap->table, .image = image};
    mc_status status = index_runs(created);
    if (status == MC_OK) status = copy_pages(created, heap);
    if (status == MC_OK)
        *snapshot = created;
    else
        kit_heap_snapshot_destroy(created);
    return status;
}

mc_status kit_heap_snapshot_create(mc_heap *heap, mc_heap_snapshot **snapshot)
{
    heap_enter(heap);
    mc_status status = create(heap, snapshot);
    heap_leave(heap);
    return kit_finish(status, "mc_heap_snapshot_create");
}

static bool is_in_live_block(const mc_heap_snapshot *snapshot, size_t offset)
{
    if (offset >= snapshot->size) return false;
    const heap_image *image = &snapshot->image;
    size_t page = offset / MC_HEAP_PAGE;
    uint32_t heads = mc_heap_array(image->ref, MC_HEAP_HEADS)[page / 32];
    uint32_t runs =
        snapshot->runs_before[page / 32] + mc_popcount(heads & mc_low_bits(page % 32 + 1));
    if (!runs) return false;
    const heap_run *run = &image->runs[runs - 1];
    return heap_run_is_live(image, run, (offset - start_of(run)) / heap_run_block_size(run));
}

static mc_status translate(mc_heap_snapshot *snapshot, const void *device_ptr, void **host_ptr)
{
    KIT_REQUIRE(host_ptr);
    *host_ptr = NULL;
    if (!device_ptr) return MC_OK;
    size_t offset = (uintptr_t)device_ptr - (uintptr_t)heap_plan_page(&snapshot->image.plan, 0);
    if (!is_in_live_block(snapshot, offset))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the address was in no live block of the heap");
    *host_ptr = snapshot->pages + offset;
    return MC_OK;
}

mc_status kit_heap_snapshot_translate(mc_heap_snapshot *snapshot, const void *device_ptr,
                                      void **host_ptr)
{
    return kit_finish(translate(snapshot, device_ptr, host_ptr), "mc_heap_snapshot_translate(%p)",
                      device_ptr);
}

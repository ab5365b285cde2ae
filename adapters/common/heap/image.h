/* A copy on the host of a heap's metadata. The kernel code runs on it as on a heap, except that
 * its pages do not exist. */
#ifndef KIT_HEAP_IMAGE_H
#define KIT_HEAP_IMAGE_H

#include "heap/object.h"

typedef struct {
    uint32_t start, pages, state;
} heap_run;

typedef struct {
    heap_plan plan;
    mc_heap_ref ref; /* the copy */
    heap_run *runs;  /* by rising address; they lie inside the heap and do not overlap */
    size_t run_count;
} heap_image;

#define heap_fail_damaged(format, ...) \
    kit_fail(MC_ERROR_DEVICE, "the heap is damaged: " format, __VA_ARGS__)

/* All zero, with the arrays up to `last_array`. */
mc_status heap_image_create(heap_image *image, const heap_plan *plan, unsigned last_array);

/* Under heap_enter: waits for the device, then copies the arrays up to `last_array`, which is
 * MC_HEAP_LENGTHS or MC_HEAP_SLOTS. The slots are seven eighths of the metadata. */
mc_status heap_image_read(heap_image *image, mc_heap *heap, unsigned last_array);

/* The same, for a caller that is not under heap_enter. */
mc_status heap_image_take(heap_image *image, mc_heap *heap, unsigned last_array);

/* Needed only after success. */
void heap_image_destroy(heap_image *image);

/* A large block counts as a run with one slot. heap_run_is_live needs the slots in the image. */
uint64_t heap_run_block_size(const heap_run *run);
uint32_t heap_run_capacity(const heap_run *run);
uint32_t heap_run_live_blocks(const heap_run *run);
bool heap_run_is_live(const heap_image *image, const heap_run *run, uint64_t slot);

#endif

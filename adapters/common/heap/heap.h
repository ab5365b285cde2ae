/* What the rest of the kit needs of heaps. */
#ifndef KIT_HEAP_H
#define KIT_HEAP_H

#include "queue.h"

/* For a launch on `queue`: refuses a heap of another device or adapter, or gives its mc_heap_ref.
 */
mc_status kit_heap_argument(mc_heap *heap, mc_queue *queue, void **ref);

/* After `queue` has been synchronised: reports what its kernels met in the heaps they used. */
mc_status kit_heap_after_wait(mc_queue *queue);

#endif

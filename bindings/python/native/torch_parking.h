/* Blocks that PyTorch has dropped, and that the pool cannot take yet: their stream may be gone, or
 * a stream that the pool cannot follow may be using them. As in PyTorch's allocator, they wait for
 * the next allocation on their stream, and no stream stalls. Nothing here needs the GIL. */
#ifndef BINDING_TORCH_PARKING_H
#define BINDING_TORCH_PARKING_H

#include "torch_streams.h"

/* Says that the live block is in use on `user`, which stays alive until the block is dropped. */
mc_status parking_note_use(void *block, torch_stream *user);

/* Frees the block that `home` allocated, or parks it. */
void parking_drop(void *block, torch_stream *home);

/* Frees those of the stream's parked blocks that are ready, during a visit to it. */
void parking_collect(torch_stream *home, mc_queue *queue);

/* If any block is parked, waits for the devices and frees them all. Says whether there was one. */
bool parking_clear(void);

#endif

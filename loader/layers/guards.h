/* A pattern after each block's end, which shows at its free whether anything wrote there. It goes
 * through the adapter, after the work on `queue`, or with NULL on all queues. Where that cannot be
 * done, as during a capture, the block goes unchecked. */
#ifndef LOADER_LAYERS_GUARDS_H
#define LOADER_LAYERS_GUARDS_H

#include "blocks.h"

/* What a request grows by. A guard also takes what the adapter rounds up to, within a bound. */
enum { GUARD_BYTES = 64 };

/* Guards the `room` bytes after a block that is not yet added. */
void guard_set(block *self, char *start, size_t room, mc_queue *queue);

/* An intact guard was read, and so the queue has finished. Damage sets a cause, and the block then
 * has no guard any more. */
typedef enum { GUARD_UNREAD, GUARD_INTACT, GUARD_DAMAGED } guard_state;

/* For a claimed block. */
guard_state guard_check(block *self, mc_queue *queue);

#endif

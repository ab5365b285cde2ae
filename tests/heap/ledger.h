/* Comparing a heap with what the traffic left in its post. */
#ifndef LEDGER_H
#define LEDGER_H

#include "rig.h"
#include "traffic.h"

extern const char traffic_kernels[];

/* The heap is sound, its live blocks are just those in the mailboxes, and its figures are exact.
 * `post` is in device memory. */
void ledger_audit(mc_heap *heap, const traffic_post *post);

/* Frees the blocks of the first `count` mailboxes, each by `freers` work-items at once. */
void ledger_free(mc_heap *heap, traffic_post *post, uint32_t count, uint32_t freers);

/* Has the work-items malloc until the first refusal. Sizes are as in a traffic_plan. */
traffic_haul ledger_exhaust(mc_heap *heap, size_t groups, size_t group_size, uint32_t least,
                            uint32_t doublings);

/* Resets the heap, and clears its post. */
void ledger_reset(mc_heap *heap, traffic_post *post);

#endif

/* What the layers share: which of them are on, and one lock.
 *
 * The three are views of the same records, of handles (handles.h) and of blocks (blocks.h). A call
 * comes in at entries.c, where rules.h says what it does to those records. */
#ifndef LOADER_LAYERS_H
#define LOADER_LAYERS_H

#include <stdatomic.h>

#include "parse.h"

#pragma GCC visibility push(hidden)

/* A call whose handle is above this goes straight to its adapter. It is 0 once the layers are known
 * to be off, and the largest value otherwise, so one comparison covers both that and NULL. It is
 * set before the first handle exists, and orders nothing. */
extern _Atomic uintptr_t layers_gate;

/* Set before the first handle exists. */
extern unsigned layers_on;

/* Rises in a forked child, which thereby tells its own records from its parent's. */
extern unsigned layers_generation;

#pragma GCC visibility pop

mc_status layers_start(unsigned layers);

/* Guards all records. No adapter and no user's code is called under it, so it is the innermost. */
void layers_lock(void);
void layers_unlock(void);

static inline bool validating(void)
{
    return layers_on & LAYER_VALIDATE;
}

#endif

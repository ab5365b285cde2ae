/* What happens when a pool is out of memory. Under the lock. */
#ifndef KIT_POOL_EXHAUSTION_H
#define KIT_POOL_EXHAUSTION_H

#include "types.h"

/* Lets go of the lock to run the pool's callback, and gives whether to try again. */
__attribute__((cold)) bool exhaustion_ask_callback(mc_pool *pool, size_t size);

/* Puts the pool's figures before the cause. */
__attribute__((cold)) void exhaustion_explain(mc_pool *pool, size_t size);

/* In a forked child, the other threads that were in a callback are gone. */
void exhaustion_forget_other_threads(pool_depot *depot);

#endif

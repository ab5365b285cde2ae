/* Creating, setting up and destroying pools. */
#ifndef KIT_POOL_OPTIONS_H
#define KIT_POOL_OPTIONS_H

#include "types.h"

mc_status pool_read_environment(void);

/* Sets up a zeroed pool from options that were checked. Under the lock, if others can see the
 * depot. */
void pool_start(mc_pool *pool, pool_depot *depot, const mc_pool_options *options);

/* Under the lock. */
void pool_set_limit(mc_pool *pool, uint64_t limit);
void pool_set_threshold(mc_pool *pool, uint64_t threshold);

#endif

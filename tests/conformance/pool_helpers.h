/* What the tests of pools share. Each helper fails the test if a call fails. */
#ifndef CONFORMANCE_POOL_HELPERS_H
#define CONFORMANCE_POOL_HELPERS_H

#include "fixture.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A slot that shares its slab, one that does not, and a block that no cache takes. */
#define EACH_SORT_OF_SIZE 1000, 200 * KIB, 3 * MIB

mc_pool *new_pool(mc_pool_options options);
mc_pool *limited_pool(uint64_t limit, bool plain_chunks);
mc_queue *new_queue(void);
void *take(mc_pool *pool, mc_queue *on, size_t size);
void free_all(mc_queue *on, void **blocks, size_t count);
uint64_t figure(mc_pool *pool, mc_pool_key key);
bool has_kind(mc_memory_kind kind);
bool maps_host_pages(void);

void paint(mc_queue *on, void *block, size_t size, uint8_t value);

/* The same behind other work, so that it has not happened when the next call is made. */
void paint_late(mc_queue *on, void *block, size_t size, uint8_t value);

/* Copies on the queue, and waits. */
void expect_paint(mc_queue *on, const void *block, size_t size, uint8_t value);
void expect_host_paint(const void *block, size_t size, uint8_t value);

void run_in_thread(void *(*body)(void *), void *data);

#endif

/* How the algorithms share their work. Input is cut into tiles by its length alone, and the tiles'
 * results are combined in their order, so the number of threads never changes a result. */
#ifndef CPU_TILES_H
#define CPU_TILES_H

#include "numbers.h"
#include "queue.h"
#include "workers.h"

/* Stays in a core's own cache between two passes. */
#define CPU_TILE_BYTES ((size_t)128 << 10)

/* Less input than this is done before a worker has woken up. */
#define CPU_PARALLEL_BYTES ((size_t)512 << 10)

/* More output than this would be gone from the cache before anyone reads it. */
#define CPU_STREAMING_BYTES ((size_t)16 << 20)

/* Runs an algorithm on the calling thread, in the queue's order and with the default rounding. */
mc_status cpu_in_turn(mc_queue *queue, void (*algorithm)(void *data), void *data);

/* Calls `work` once for each piece, on any threads and in any order. */
typedef void cpu_piece_work(void *data, size_t piece);
void cpu_each_piece(size_t pieces, cpu_piece_work *work, void *data);

typedef struct cpu_chain cpu_chain;

typedef struct {
    size_t first, end; /* its items */
    uint32_t thread;   /* below the device's number of compute units */
    cpu_chain *chain;
} cpu_tile;

/* Calls `work` for each tile of `n` items. Tiles start in their order, so the earliest unfinished
 * one is always running. Each calls cpu_chain_enter and then cpu_chain_leave, once. */
typedef void cpu_tile_work(void *data, const cpu_tile *tile);
void cpu_chain_run(size_t n, size_t tile_items, cpu_tile_work *work, void *data);

/* How far after a tile of `length` to prefetch, in an input of `bytes`. Threads tend to take turns,
 * so that is most likely each one's next tile. */
static inline size_t cpu_chain_ahead(size_t bytes, size_t length)
{
    return bytes < CPU_STREAMING_BYTES ? 0 : length * cpu_workers_count();
}

/* Between these two a tile has a lock, which it gets after all earlier tiles have had it. */
void cpu_chain_enter(const cpu_tile *tile);
void cpu_chain_leave(const cpu_tile *tile);

#endif

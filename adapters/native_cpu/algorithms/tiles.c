#include "tiles.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "algorithms/shape.h"
#include "processor.h"
#include "stream.h"
#include "workers.h"

#define SPINS_BEFORE_YIELDING 1000

struct cpu_chain {
    size_t n, tile_items;
    cpu_tile_work *work;
    void *data;
    alignas(64) atomic_size_t started; /* items given out; orders nothing */
    alignas(64) atomic_size_t passed;  /* items whose tiles have left; releases what those did */
};

mc_status cpu_in_turn(mc_queue *queue, void (*algorithm)(void *data), void *data)
{
    KIT_TRY(cpu_turn_begin(queue->stream));
    uint64_t float_mode = cpu_float_mode();
    if (float_mode != CPU_DEFAULT_FLOAT_MODE) cpu_set_float_mode(CPU_DEFAULT_FLOAT_MODE);
    algorithm(data);
    cpu_turn_end(queue->stream);
    if (float_mode != CPU_DEFAULT_FLOAT_MODE) cpu_set_float_mode(float_mode);
    return MC_OK;
}

typedef struct {
    cpu_piece_work *work;
    void *data;
} piecework;

static void run_pieces(void *data, cpu_share *share)
{
    const piecework *job = data;
    for (size_t piece, end; cpu_share_claim(share, &piece, &end);)
        for (; piece < end; piece++)
            job->work(job->data, piece);
}

void cpu_each_piece(size_t pieces, cpu_piece_work *work, void *data)
{
    if (pieces == 1)
        work(data, 0);
    else
        cpu_workers_run(pieces, SIZE_MAX, run_pieces, &(piecework){work, data});
}

/* The pool hands units out in no order, so each one only stands for the next tile. */
static void run_tiles(void *data, cpu_share *share)
{
    cpu_chain *chain = data;
    cpu_tile tile = {.thread = cpu_share_index(share), .chain = chain};
    for (size_t unit, end; cpu_share_claim(share, &unit, &end);) {
        for (; unit < end; unit++) {
            tile.first =
                atomic_fetch_add_explicit(&chain->started, chain->tile_items, memory_order_relaxed);
            tile.end = kit_smaller(tile.first + chain->tile_items, chain->n);
            chain->work(chain->data, &tile);
        }
    }
}

void cpu_chain_run(size_t n, size_t tile_items, cpu_tile_work *work, void *data)
{
    cpu_chain chain = {.n = n, .tile_items = tile_items, .work = work, .data = data};
    cpu_workers_run(kit_divide_up(n, tile_items), 1, run_tiles, &chain);
}

/* A long wait means that an earlier tile's thread has lost its CPU, perhaps to this one. */
void cpu_chain_enter(const cpu_tile *tile)
{
    for (size_t spins = 0;
         atomic_load_explicit(&tile->chain->passed, memory_order_acquire) != tile->first; spins++) {
        if (spins < SPINS_BEFORE_YIELDING)
            cpu_relax();
        else
            sched_yield();
    }
}

void cpu_chain_leave(const cpu_tile *tile)
{
    atomic_store_explicit(&tile->chain->passed, tile->end, memory_order_release);
}

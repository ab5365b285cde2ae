/* One work-item looks after one cell of a strip: `count` cells of the grid, from `first` on. None
 * retries a malloc: it leaves its particles where they are, and the host's next wait reports the
 * failure. */
#include "layout.h"

MC_FUNCTION bool add_particle(mc_heap_ref heap, MC_GLOBAL cell *home, particle p)
{
    if (!home->first || home->first->count == FRAME_SLOTS) {
        MC_GLOBAL frame *fresh = (MC_GLOBAL frame *)mc_heap_malloc(heap, sizeof(frame));
        if (!fresh) return false;
        fresh->next = home->first;
        fresh->count = 0;
        home->first = fresh;
        home->frames_made++;
    }
    home->first->slots[home->first->count++] = p;
    home->population++;
    return true;
}

/* The cell's newest particle fills the gap. */
MC_FUNCTION void remove_particle(mc_heap_ref heap, MC_GLOBAL cell *home, MC_GLOBAL particle *gap)
{
    MC_GLOBAL frame *first = home->first;
    *gap = first->slots[--first->count];
    home->population--;
    if (first->count) return;
    home->first = first->next;
    mc_heap_free(heap, first);
}

MC_KERNEL void populate(mc_heap_ref heap, MC_GLOBAL cell *cells, uint32_t side, uint32_t first,
                        uint32_t count, uint32_t mean)
{
    if (mc_global_id() >= count) return;
    MC_GLOBAL cell *home = cells + mc_global_id();
    uint32_t index = first + (uint32_t)mc_global_id();
    uint32_t population = first_population(index, side, mean);
    home->fewest = population;
    for (uint32_t number = 0; number < population; number++) {
        particle p;
        p.id = particle_id(index, number);
        uint64_t bits = scramble(p.id);
        p.x = index % side * CELL_WIDTH + (uint32_t)(bits % CELL_WIDTH);
        p.y = index / side * CELL_WIDTH + (uint32_t)((bits >> 16) % CELL_WIDTH);
        p.speed_x = (uint32_t)((bits >> 32) % (CELL_WIDTH / 32));
        p.speed_y = (uint32_t)((bits >> 48) % (CELL_WIDTH / 32));
        p.crossings = 0;
        if (!add_particle(heap, home, p)) return;
    }
}

typedef MC_GLOBAL frame *frame_link;

/* Random pairs trade speeds. To pick them, the cell needs a short list of its frames. */
MC_KERNEL void collide(mc_heap_ref heap, MC_GLOBAL cell *cells, uint32_t first, uint32_t count,
                       uint32_t tick)
{
    if (mc_global_id() >= count) return;
    MC_GLOBAL cell *home = cells + mc_global_id();
    uint32_t index = first + (uint32_t)mc_global_id(), population = home->population;
    uint32_t frames = (population + FRAME_SLOTS - 1) / FRAME_SLOTS;
    MC_GLOBAL frame_link *list =
        (MC_GLOBAL frame_link *)mc_heap_malloc(heap, frames * sizeof *list);
    if (!list) return;
    for (MC_GLOBAL frame *f = home->first; f; f = f->next)
        list[--frames] = f;

    uint64_t bits = (uint64_t)tick << 32 | index;
    for (uint32_t pair = 0; pair < population / 64; pair++) {
        bits = scramble(bits);
        uint32_t i = (uint32_t)bits % population, j = (uint32_t)(bits >> 32) % population;
        MC_GLOBAL particle *a = list[i / FRAME_SLOTS]->slots + i % FRAME_SLOTS;
        MC_GLOBAL particle *b = list[j / FRAME_SLOTS]->slots + j % FRAME_SLOTS;
        uint32_t speed = a->speed_x;
        a->speed_x = b->speed_x;
        b->speed_x = speed;
    }
    mc_heap_free(heap, list);
}

/* A wave across the grid, from 1/32 to 9/32 of a cell per step, that passes once in `period` steps.
 * Particles pile up where it is slow. */
MC_FUNCTION uint32_t flow_speed(uint32_t place, uint32_t side, uint32_t tick, uint32_t period)
{
    uint32_t phase = (place * 256 / side + tick % period * 256 / period) % 256;
    return CELL_WIDTH / 32 + CELL_WIDTH / 512 * (phase < 128 ? phase : 256 - phase);
}

MC_FUNCTION uint32_t wrapped(uint32_t position, uint32_t side)
{
    return position < side * CELL_WIDTH ? position : position - side * CELL_WIDTH;
}

/* Particles move right and down by less than a cell, but stay in their frames. */
MC_KERNEL void push(MC_GLOBAL cell *cells, uint32_t side, uint32_t first, uint32_t count,
                    uint32_t tick)
{
    if (mc_global_id() >= count) return;
    MC_GLOBAL cell *home = cells + mc_global_id();
    uint32_t index = first + (uint32_t)mc_global_id();
    if (home->population < home->fewest) home->fewest = home->population;
    if (home->population > home->most) home->most = home->population;

    uint32_t flow_x = flow_speed(index % side, side, tick, 37 * side);
    uint32_t flow_y = flow_speed(index % side + index / side, side, tick, 59 * side);
    for (MC_GLOBAL frame *f = home->first; f; f = f->next)
        for (MC_GLOBAL particle *p = f->slots; p < f->slots + f->count; p++) {
            p->x = wrapped(p->x + flow_x + p->speed_x, side);
            p->y = wrapped(p->y + flow_y + p->speed_y, side);
        }
}

/* Hands particles to the cells that they have entered. Each of four turns takes one cell of every
 * 2 x 2 square, so no two work-items touch the same cell. Indices are the strip's own, and the row
 * after its last stands in for the next rank's first. */
MC_KERNEL void hand_over(mc_heap_ref heap, MC_GLOBAL cell *cells, uint32_t side, uint32_t first,
                         uint32_t count, uint32_t turn)
{
    uint32_t square = (uint32_t)mc_global_id(), across = side / 2;
    if (square >= count / 4) return;
    uint32_t index = (square / across * 2 + turn / 2) * side + square % across * 2 + turn % 2;

    /* Newest first: what fills a gap has been seen, and a frame is freed only behind us. */
    for (MC_GLOBAL frame *f = cells[index].first, *next; f; f = next) {
        next = f->next;
        for (uint64_t slot = f->count; slot--;) {
            uint32_t target = cell_of(f->slots[slot], side);
            target = target < first ? target + side * side - first : target - first;
            if (target == index) continue;
            particle p = f->slots[slot];
            p.crossings++;
            if (!add_particle(heap, cells + target, p)) return;
            remove_particle(heap, cells + index, f->slots + slot);
        }
    }
}

/* Empties a row of cells into one array. Each cell's particles keep their order, so the result does
 * not depend on where the strips end. */
MC_KERNEL void pack(mc_heap_ref heap, MC_GLOBAL cell *row, uint32_t side,
                    MC_GLOBAL const uint64_t *starts, MC_GLOBAL particle *particles)
{
    size_t column = mc_global_id();
    if (column >= side) return;
    MC_GLOBAL cell *home = row + column;
    for (uint64_t i = starts[column + 1]; i-- > starts[column];) {
        MC_GLOBAL particle *newest = home->first->slots + home->first->count - 1;
        particles[i] = *newest;
        remove_particle(heap, home, newest);
    }
}

MC_KERNEL void unpack(mc_heap_ref heap, MC_GLOBAL cell *row, uint32_t side,
                      MC_GLOBAL const uint64_t *starts, MC_GLOBAL const particle *particles)
{
    size_t column = mc_global_id();
    if (column >= side) return;
    for (uint64_t i = starts[column]; i < starts[column + 1]; i++)
        if (!add_particle(heap, row + column, particles[i])) return;
}

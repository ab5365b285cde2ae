#include "census.h"

census census_expected(uint32_t side, uint32_t mean)
{
    census sum = {0};
    for (uint32_t index = 0; index < side * side; index++)
        for (uint32_t number = first_population(index, side, mean); number--; sum.particles++)
            sum.id_checksum += scramble(particle_id(index, number));
    return sum;
}

static void count_frame(census *sum, const frame *f, uint32_t index, uint32_t side)
{
    sum->frames++;
    for (const particle *p = f->slots; p < f->slots + f->count; p++) {
        uint64_t id = scramble(p->id), position = (uint64_t)p->x << 32 | p->y;
        sum->particles++;
        sum->misplaced += cell_of(*p, side) != index;
        sum->crossings += p->crossings;
        sum->id_checksum += id;
        sum->state_checksum += scramble(id ^ position);
    }
}

/* The links hold device addresses. One that leads to no live block is refused. */
static const frame *follow(mc_heap_snapshot *snapshot, const frame *link)
{
    void *copy;
    CHECK(mc_heap_snapshot_translate(snapshot, link, &copy));
    return copy;
}

static census count_strip(const simulation *s)
{
    size_t size = sizeof(cell) * s->part.cells;
    cell *copies = host_memory(size);
    CHECK(mc_copy(s->queue, copies, s->cells, size));
    mc_heap_snapshot *snapshot;
    CHECK(mc_heap_snapshot_create(s->heap, &snapshot));

    census sum = {.fewest = UINT32_MAX};
    for (uint32_t index = 0; index < s->part.cells; index++) {
        const cell *home = copies + index;
        for (const frame *f = follow(snapshot, home->first); f; f = follow(snapshot, f->next))
            count_frame(&sum, f, s->part.first + index, s->part.side);
        sum.frames_made += home->frames_made;
        if (home->fewest < sum.fewest) sum.fewest = home->fewest;
        if (home->most > sum.most) sum.most = home->most;
    }
    CHECK(mc_heap_snapshot_destroy(snapshot));
    free(copies);
    return sum;
}

census census_take(const simulation *s)
{
    census own = count_strip(s), *all = host_memory(s->job.count * sizeof own);
    ranks_gather(&own, all, sizeof own);
    census sum = all[0];
    for (const census *part = all + 1; part < all + s->job.count; part++) {
        sum.particles += part->particles;
        sum.misplaced += part->misplaced;
        sum.crossings += part->crossings;
        sum.id_checksum += part->id_checksum;
        sum.state_checksum += part->state_checksum;
        sum.frames += part->frames;
        sum.frames_made += part->frames_made;
        if (part->fewest < sum.fewest) sum.fewest = part->fewest;
        if (part->most > sum.most) sum.most = part->most;
    }
    free(all);
    return sum;
}

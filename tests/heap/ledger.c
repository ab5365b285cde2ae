#include "ledger.h"

#include <stdlib.h>

typedef struct {
    uintptr_t heap;
    const uint32_t *name, *end; /* those yet to be visited, sorted */
    uintptr_t last_end;
    uint64_t bytes;
} walk;

static int by_value(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static bool visit(void *block, size_t size, void *data)
{
    walk *self = data;
    uintptr_t address = (uintptr_t)block;
    if (self->name == self->end || address != self->heap + (uintptr_t)*self->name * 16)
        bench_fail("the live blocks are not those that the work-items hold");
    BENCH_CHECK(address >= self->last_end);
    self->name++;
    self->last_end = address + size;
    self->bytes += size;
    return true;
}

void ledger_audit(mc_heap *heap, const traffic_post *post)
{
    traffic_post copy;
    rig_copy(&copy, post, sizeof copy);
    BENCH_CHECK(copy.wrong_blocks == 0);
    BENCH_OK(mc_heap_check(heap));
    BENCH_CHECK(rig_figure(heap, MC_HEAP_FAILED_MALLOCS) == copy.failed_mallocs);
    BENCH_CHECK(rig_figure(heap, MC_HEAP_BAD_FREES) == copy.bad_frees);

    qsort(copy.mailboxes, TRAFFIC_MAILBOXES, sizeof *copy.mailboxes, by_value);
    walk self = {.heap = (uintptr_t)mc_heap_address(heap),
                 .name = copy.mailboxes,
                 .end = copy.mailboxes + TRAFFIC_MAILBOXES};
    while (self.name < self.end && !*self.name)
        self.name++;
    BENCH_CHECK(rig_figure(heap, MC_HEAP_LIVE_BLOCKS) == (uint64_t)(self.end - self.name));
    BENCH_OK(mc_heap_walk(heap, visit, &self));
    BENCH_CHECK(self.name == self.end);
    BENCH_CHECK(rig_figure(heap, MC_HEAP_LIVE_BYTES) == self.bytes);
}

void ledger_free(mc_heap *heap, traffic_post *post, uint32_t count, uint32_t freers)
{
    traffic_post copy;
    bool side_by_side = count * freers <= TRAFFIC_MAILBOXES;
    RIG_LAUNCH("free_together", side_by_side ? 1 : freers, side_by_side ? count * freers : count,
               heap, post, count);
    rig_copy(&copy, post, sizeof copy);
    for (uint32_t *name = copy.mailboxes; name < copy.mailboxes + count; name++) {
        if (*name) copy.bad_frees += freers - 1;
        *name = 0;
    }
    rig_copy(post, &copy, sizeof copy);
}

traffic_haul ledger_exhaust(mc_heap *heap, size_t groups, size_t group_size, uint32_t least,
                            uint32_t doublings)
{
    traffic_haul haul, *on_device = rig_memory(sizeof haul);
    RIG_LAUNCH("exhaust", groups, group_size, heap, least, doublings, on_device);
    rig_copy(&haul, on_device, sizeof haul);
    rig_free(on_device);
    return haul;
}

void ledger_reset(mc_heap *heap, traffic_post *post)
{
    BENCH_OK(mc_heap_reset(heap));
    BENCH_OK(mc_fill(rig_queue, post, "", 1, sizeof *post));
}

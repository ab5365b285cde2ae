#include "blocks.h"

#include <stdlib.h>

#include "error.h"
#include "layers.h"
#include "table.h"
#include "trace.h"

static tree_node *live[BLOCK_KINDS];
static LIST_HEAD(, claim) claims; /* that have not ended: about one for each thread, at most */

/* The latest frees. They only put a name to a mistake that was found by other means, so no correct
 * call that touches pools or the host's memory searches them. */
enum { REMEMBERED_FREES = 1 << 14 };
typedef struct {
    char *start;
    size_t size;
    const char *made_by, *freed_by;
} freed_block;
static freed_block latest_frees[REMEMBERED_FREES];
static size_t free_count;
static const handle_record *freeing_devices;

block *block_before(block_kind kind, const void *address)
{
    return tree_at_or_below(live[kind], (uintptr_t)address);
}

block *block_around(block_kind kind, const void *address)
{
    block *found = block_before(kind, address);
    bool holds = found && (uintptr_t)address - found->node.key < found->size + found->guard;
    return holds ? found : NULL;
}

void blocks_walk(void (*visit)(void *record))
{
    for (size_t kind = 0; kind < BLOCK_KINDS; kind++)
        tree_walk(live[kind], visit);
}

block *block_prepare(call *maker, block_kind kind)
{
    block *self = malloc(sizeof *self);
    if (!self) {
        call_refuse(maker, fail_host_memory());
        return NULL;
    }
    *self = (block){.kind = kind, .device = maker->subject->device, .made_by = maker->name};
    /* A heap leaks as a handle. */
    if (kind != HEAP_BLOCK) self->origin = origin_here(maker->name);
    return self;
}

static void trace_free(block *self, const mc_queue *queue)
{
    if (self->traced) trace_event("free", block_start(self), self->size, queue);
    self->traced = false;
}

static void remember_free(const block *ended, const char *freed_by)
{
    latest_frees[free_count++ % REMEMBERED_FREES] =
        (freed_block){block_start(ended), ended->size, ended->made_by, freed_by};
    for (const handle_record *each = freeing_devices; each; each = each->next_freeing)
        if (each == ended->device) return;
    ended->device->next_freeing = freeing_devices;
    freeing_devices = ended->device;
}

const handle_record *blocks_first_freeing_device(void)
{
    layers_lock();
    const handle_record *first = freeing_devices;
    layers_unlock();
    return first;
}

static void end_claimed(claim *self)
{
    block *ended = self->block;
    self->ended = true;
    LIST_REMOVE(self, link);
    trace_free(ended, self->queue);
    if (validating()) remember_free(ended, self->call);
}

static bool overlap(const block *first, const block *second)
{
    return first->node.key < second->node.key + second->size &&
           second->node.key < first->node.key + first->size;
}

/* Raw memory that a pool turns out to hand out counts by its blocks from then on, and not twice. */
static void trace_allocation(block *self, const mc_queue *queue)
{
    block *outer = self->kind == POOL_BLOCK ? block_around(RAW_BLOCK, block_start(self)) : NULL;
    if (outer) trace_free(outer, NULL);
    self->traced = self->kind != RESERVATION && self->kind != IMPORT;
    if (self->traced) trace_event("allocate", block_start(self), self->size, queue);
}

void block_add(block *self, void *start, const mc_queue *queue)
{
    self->node.key = (uintptr_t)start;
    layers_lock();
    for (claim *each = LIST_FIRST(&claims), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        if (self->kind != IMPORT && overlap(each->block, self)) end_claimed(each);
    }
    if (layers_on & LAYER_TRACE) trace_allocation(self, queue);
    tree_add(&live[self->kind], &self->node);
    layers_unlock();
}

static bool is_for(const block *self, const handle_record *subject)
{
    return self->device == subject->device &&
           (subject->kind != POOL || (uintptr_t)self->pool == subject->node.key);
}

static const block *claimed_at(block_kind kind, const void *start)
{
    for (const claim *each = LIST_FIRST(&claims); each; each = LIST_NEXT(each, link))
        if (each->block->kind == kind && block_start(each->block) == start) return each->block;
    return NULL;
}

void block_claim(claim *self, call *by, block_kind kind, const void *start, const mc_queue *queue)
{
    *self = (claim){.call = by->name, .queue = queue, .thread = pthread_self()};
    layers_lock();
    block *found = tree_find(live[kind], (uintptr_t)start);
    if (found && is_for(found, by->subject)) {
        self->block = found;
        tree_remove(&live[kind], &found->node);
        LIST_INSERT_HEAD(&claims, self, link);
    }
    const block *contested = found ? NULL : claimed_at(kind, start);
    block copy = contested ? *contested : (block){0};
    layers_unlock();
    if (!contested) return;
    block_describe("another call is already freeing", &copy);
    call_reject(by);
}

void block_settle(claim *self, bool freed)
{
    block *claimed = self->block;
    if (!claimed) return;
    layers_lock();
    if (!self->ended && freed) end_claimed(self);
    if (!self->ended) {
        LIST_REMOVE(self, link);
        tree_add(&live[claimed->kind], &claimed->node);
    }
    layers_unlock();
    if (!self->ended) return;
    if (claimed->kind == RESERVATION) free(claimed->pages);
    free(claimed);
}

void blocks_forget_other_threads(void)
{
    for (claim *each = LIST_FIRST(&claims); each; each = LIST_NEXT(each, link))
        if (!pthread_equal(each->thread, pthread_self())) LIST_REMOVE(each, link);
}

void block_describe(const char *lead, const block *self)
{
    const mc_device *device = self->device->object;
    const mc_table *table = table_of(device);
    set_cause("%s the block %p of %zu bytes, from %s on %s (%s)", lead, (void *)block_start(self),
              self->size, self->made_by, table->device_name(device), table->name);
}

static freed_block recall(const void *address)
{
    for (size_t age = 1; age <= free_count && age <= REMEMBERED_FREES; age++) {
        const freed_block *each = &latest_frees[(free_count - age) % REMEMBERED_FREES];
        if ((uintptr_t)address - (uintptr_t)each->start < each->size) return *each;
    }
    return (freed_block){0};
}

bool block_explain_freed(const void *address)
{
    layers_lock();
    freed_block freed = recall(address);
    layers_unlock();
    if (freed.size)
        set_cause("it is in the block %p of %zu bytes, from %s, which was freed by %s",
                  (void *)freed.start, freed.size, freed.made_by, freed.freed_by);
    return freed.size;
}

bool block_explain(const void *address)
{
    block copy = {0};
    layers_lock();
    for (block_kind kind = 0; kind < BLOCK_KINDS && !copy.size; kind++) {
        const block *found = block_around(kind, address);
        if (found) copy = *found;
    }
    layers_unlock();
    if (!copy.size) return block_explain_freed(address);
    block_describe("it is in", &copy);
    return true;
}

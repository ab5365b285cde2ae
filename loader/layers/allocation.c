#include "allocation.h"

#include <stdlib.h>

#include "access.h"
#include "error.h"
#include "guards.h"
#include "layers.h"
#include "trace.h"

void answer_about(call *self, const void *ptr, mc_status status)
{
    call_answer(self, status);
    if (status == MC_ERROR_INVALID_ARGUMENT && validating() && block_explain(ptr)) call_explain();
}

/* Allocating */

static size_t size_of(const request *asked)
{
    bool has_rows = asked->by == BY_CALLOC || asked->by == BY_PITCHED;
    return has_rows ? saturated_product(asked->size, asked->rows) : asked->size;
}

static mc_status ask_adapter(const call *self, const request *asked)
{
    const mc_table *table = self->table;
    void *subject = self->subject->object, **ptr = asked->ptr;
    mc_queue *queue = asked->queue;
    size_t size = asked->size, alignment = asked->alignment;
    switch (asked->by) {
    case BY_ALLOC:
        return table->alloc(queue, size, ptr);
    case BY_POOL_ALLOC:
        return table->pool_alloc(subject, queue, size, alignment, ptr);
    case BY_CALLOC:
        return table->pool_calloc(subject, queue, asked->rows, size, alignment, ptr);
    case BY_REALLOC:
        return table->pool_realloc(subject, queue, size, alignment, ptr);
    case BY_PITCHED:
        return table->pool_alloc_pitched(subject, queue, size, asked->rows, asked->pitch, ptr);
    default:
        return table->memory_alloc(subject, asked->kind, size, ptr);
    }
}

/* A program that has counted its bytes must not run out of them because of guards. */
static bool may_enlarge(const call *self, const block *made)
{
    if (made->kind == RAW_BLOCK) return true;
    bool has_record = self->subject->kind == POOL;
    if (has_record && self->subject->pool.exact) return false;
    mc_pool *pool = has_record ? self->subject->object : made->pool;
    uint64_t limit;
    return pool && self->table->pool_get(pool, MC_POOL_LIMIT_BYTES, &limit) == MC_OK &&
           limit == UINT64_MAX;
}

/* A failure is never seen, by the pool's callback either: the plain request follows it. */
static bool ask_with_guard(const call *self, request larger, const block *made)
{
    size_t size = size_of(&larger);
    if (!size || size > PTRDIFF_MAX || !may_enlarge(self, made)) return false;
    if (larger.by == BY_PITCHED) {
        larger.rows++;
    } else {
        larger.size = size + GUARD_BYTES;
        larger.rows = 1;
    }
    return ask_adapter(self, &larger) == MC_OK;
}

static size_t room_after(const call *self, const block *made, void *start, bool enlarged)
{
    if (made->kind == RAW_BLOCK) return enlarged ? GUARD_BYTES : 0;
    size_t usable;
    if (self->table->usable_size(call_device(self), start, &usable) != MC_OK) return 0;
    return usable > made->size ? usable - made->size : 0;
}

static void describe_source(const call *self, const request *asked, block *made)
{
    if (asked->by == BY_MEMORY_ALLOC) {
        made->memory = asked->kind;
    } else if (asked->by == BY_ALLOC) {
        made->memory = MC_MEMORY_DEVICE;
        self->table->pool_default(call_device(self), made->memory, &made->pool);
    } else {
        made->memory = self->subject->pool.kind;
        made->pool = (mc_pool *)self->subject->node.key;
    }
}

/* Adds `made`, or frees it. */
static mc_status obtain(const call *self, const request *asked, block *made)
{
    mute_reports(true);
    describe_source(self, asked, made);
    bool enlarged = validating() && ask_with_guard(self, *asked, made);
    mute_reports(false);
    mc_status status = enlarged ? MC_OK : ask_adapter(self, asked);
    void *start = status == MC_OK ? *asked->ptr : NULL;
    if (!start) {
        trace_failure(status, size_of(asked), asked->queue);
        free(made);
        return status;
    }
    made->size = asked->by == BY_PITCHED ? *asked->pitch * asked->rows : size_of(asked);
    if (validating()) guard_set(made, start, room_after(self, made, start, enlarged), asked->queue);
    block_add(made, start, asked->queue);
    return MC_OK;
}

static void reallocate(call *self, const request *asked, block *made)
{
    void *old = *asked->ptr;
    claim claimed;
    block_claim(&claimed, self, POOL_BLOCK, old, asked->queue);
    /* The adapter refuses a queue of another device, which the guard's copy must not meet. */
    bool checkable = claimed.block && self->latest->device == self->subject->device;
    if (checkable && guard_check(claimed.block, asked->queue) == GUARD_DAMAGED) call_reject(self);
    if (self->answered) {
        block_settle(&claimed, false);
        free(made);
        return;
    }
    mc_status status = obtain(self, asked, made);
    block_settle(&claimed, status == MC_OK);
    answer_about(self, old, status);
}

void allocate(call *self, const request *asked)
{
    if (!asked->ptr) return;
    block *made = block_prepare(self, asked->by == BY_MEMORY_ALLOC ? RAW_BLOCK : POOL_BLOCK);
    if (!made) return;
    if (asked->by == BY_REALLOC && *asked->ptr)
        reallocate(self, asked, made);
    else
        call_answer(self, obtain(self, asked, made));
}

/* Freeing */

static mc_status give_back(const call *self, releaser by, void *ptr)
{
    void *subject = self->subject->object;
    switch (by) {
    case BY_FREE:
        return self->table->free(subject, ptr);
    case BY_POOL_FREE:
        return self->table->pool_free(subject, ptr);
    case BY_MEMORY_FREE:
        return self->table->memory_free(subject, ptr);
    case BY_ADDRESS_RELEASE:
        return self->table->address_release(subject, ptr);
    default:
        return self->table->ipc_close(subject, ptr);
    }
}

/* Were the address given out again at once, a stale pointer would pass for a live one. */
static bool free_into_quarantine(const call *self, void *ptr)
{
    mute_reports(true);
    mc_status status = self->table->inspect_free(call_device(self), ptr);
    mute_reports(false);
    return status == MC_OK;
}

/* A block with a damaged guard is freed all the same, since no program would try again. */
void release(call *self, releaser by, void *ptr)
{
    static const block_kind kinds[] = {[BY_FREE] = POOL_BLOCK,
                                       [BY_POOL_FREE] = POOL_BLOCK,
                                       [BY_MEMORY_FREE] = RAW_BLOCK,
                                       [BY_ADDRESS_RELEASE] = RESERVATION,
                                       [BY_IPC_CLOSE] = IMPORT};
    mc_queue *queue = by == BY_FREE ? self->subject->object : NULL;
    claim claimed;
    block_claim(&claimed, self, kinds[by], ptr, queue);
    if (self->answered) return;
    guard_state guard = claimed.block ? guard_check(claimed.block, queue) : GUARD_UNREAD;
    if (guard == GUARD_DAMAGED) call_reject(self);
    bool freed =
        guard == GUARD_INTACT && kinds[by] == POOL_BLOCK && free_into_quarantine(self, ptr);
    mc_status status = freed ? MC_OK : give_back(self, by, ptr);
    block_settle(&claimed, status == MC_OK);
    if (guard != GUARD_DAMAGED || status != MC_OK) answer_about(self, ptr, status);
}

/* Describing */

static block copy_of_block_at(const void *start)
{
    layers_lock();
    const block *found = block_before(POOL_BLOCK, start);
    block copy = found && block_start(found) == start ? *found : (block){0};
    layers_unlock();
    return copy;
}

/* Programs ask this of any address, so a refusal is no mistake. */
void query_block(call *self, const void *ptr, mc_block_info *info)
{
    mc_block_info found;
    call_answer(self, self->table->block_query(self->subject->object, ptr, info ? &found : NULL));
    if (self->status != MC_OK || !info) return;
    block known = copy_of_block_at(found.base);
    if (known.size) found.pool = known.pool;
    if (known.size && validating()) found.size = known.size;
    if ((uintptr_t)ptr - (uintptr_t)found.base < found.size) {
        *info = found;
        return;
    }
    block_describe("the address is in no live block: it is past the end of", &known);
    call_refuse(self, MC_ERROR_INVALID_ARGUMENT);
}

void query_size(call *self, const void *ptr, size_t *size)
{
    answer_about(self, ptr, self->table->usable_size(self->subject->object, ptr, size));
    size_t requested = self->status == MC_OK && validating() ? copy_of_block_at(ptr).size : 0;
    if (requested) *size = requested;
}

/* The other process is told the adapter's usable size, and may write all of that. */
void export_block(call *self, const void *ptr, mc_ipc_handle *exported)
{
    answer_about(self, ptr, self->table->ipc_export(self->subject->object, ptr, exported));
    layers_lock();
    block *found = self->status == MC_OK ? block_around(POOL_BLOCK, ptr) : NULL;
    if (found) found->guard = 0;
    layers_unlock();
}

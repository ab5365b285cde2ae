#include "objects.h"

#include <stdio.h>
#include <stdlib.h>

#include "access.h"
#include "blocks.h"
#include "error.h"
#include "layers.h"
#include "trace.h"

void enable_peer(call *self, mc_device *other)
{
    call_answer(self, self->table->device_enable_peer(call_device(self), other));
    mc_status noted = self->status == MC_OK ? handle_add_peer(self->subject, self->latest) : MC_OK;
    if (noted != MC_OK) call_refuse(self, noted);
}

void end_queue(call *self, mc_status (*end)(mc_queue *queue))
{
    call_answer(self, end(self->subject->object));
    if (self->status != MC_ERROR_INVALID_ARGUMENT) handle_end(self->subject);
}

/* Pools */

void describe_pool(call *self, const mc_pool_options *options)
{
    if (!options || !self->made) return;
    self->made->pool.kind = options->kind;
    self->made->pool.exact = options->memory || options->shareable;
    access_bytes(self, "memory", options->memory, options->memory_size);
}

void destroy_pool(call *self)
{
    call_answer(self, self->table->pool_destroy(self->subject->object));
    if (self->status == MC_OK) handle_end(self->subject);
}

static bool call_back(void *record, mc_pool *object, size_t size)
{
    (void)object;
    const handle_record *pool = record;
    layers_lock();
    mc_out_of_memory_callback *callback = pool->pool.callback;
    void *data = pool->pool.callback_data;
    layers_unlock();
    return callback && !reports_are_muted() && callback(data, (mc_pool *)pool->node.key, size);
}

void relay_out_of_memory(call *self, mc_out_of_memory_callback *callback, void *data)
{
    handle_record *pool = self->subject;
    call_answer(self, self->table->pool_on_out_of_memory(pool->object, call_back, pool));
    if (self->status != MC_OK) return;
    layers_lock();
    pool->pool.callback = callback;
    pool->pool.callback_data = data;
    layers_unlock();
}

/* Heaps. One that has memory of its own is one block, for the trace. */

void create_heap(call *self, const mc_heap_options *options, bool with_options, mc_heap **heap)
{
    if (!options || !heap) return;
    if (options->memory) {
        access_array(self, "memory", options->memory, options->size, 1);
        return;
    }
    block *made = block_prepare(self, HEAP_BLOCK);
    if (!made) return;
    const mc_table *table = self->table;
    call_answer(self, with_options ? table->heap_create_with(call_device(self), options, heap)
                                   : table->heap_create(call_device(self), options->size, heap));
    self->made->memory = self->status == MC_OK && *heap ? table->heap_address(*heap) : NULL;
    if (!self->made->memory) {
        trace_failure(self->status, options->size, NULL);
        free(made);
        return;
    }
    made->size = options->size;
    block_add(made, self->made->memory, NULL);
}

void grow_heap(call *self, size_t size)
{
    void *memory = self->subject->memory;
    block *grown = memory ? block_prepare(self, HEAP_BLOCK) : NULL;
    if (!grown) return;
    call_answer(self, self->table->heap_grow(self->subject->object, size));
    if (self->status != MC_OK) {
        trace_failure(self->status, size, NULL);
        free(grown);
        return;
    }
    claim claimed;
    block_claim(&claimed, self, HEAP_BLOCK, memory, NULL);
    bool larger = claimed.block && size > claimed.block->size;
    block_settle(&claimed, larger);
    grown->size = size;
    if (larger)
        block_add(grown, memory, NULL);
    else
        free(grown);
}

void destroy_heap(call *self)
{
    mc_heap *heap = self->subject->object;
    claim claimed;
    block_claim(&claimed, self, HEAP_BLOCK, self->subject->memory, NULL);
    handle_end(self->subject);
    call_answer(self, self->table->heap_destroy(heap));
    block_settle(&claimed, true);
}

/* Launches */

void launch(call *self, mc_kernel *kernel, size_t groups, size_t group_size, const mc_arg *args,
            size_t arg_count)
{
    mc_arg admitted[MC_MAX_PARAMETERS];
    if (!args || !arg_count || arg_count > MC_MAX_PARAMETERS) return;
    for (size_t i = 0; i < arg_count && !self->answered; i++) {
        admitted[i] = args[i];
        if (args[i].kind != MC_ARG_HEAP && args[i].kind != MC_ARG_POINTER) continue;
        char name[sizeof "args[18446744073709551615]"];
        snprintf(name, sizeof name, "args[%zu]", i);
        if (args[i].kind == MC_ARG_HEAP)
            call_admit(self, &admitted[i].as.heap, HEAP, name);
        else if (groups)
            access_pointer(self, name, args[i].as.pointer);
    }
    if (self->answered) return;
    mc_queue *queue = self->subject->object;
    call_answer(self, self->table->launch(queue, kernel, groups, group_size, admitted, arg_count));
}

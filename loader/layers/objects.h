/* The calls that do more with handles than take, make or end them. */
#ifndef LOADER_LAYERS_OBJECTS_H
#define LOADER_LAYERS_OBJECTS_H

#include "call.h"

void enable_peer(call *self, mc_device *other);

/* The queue is gone, unless `end` refuses it. */
void end_queue(call *self, mc_status (*end)(mc_queue *queue));

void describe_pool(call *self, const mc_pool_options *options);
void destroy_pool(call *self);
void relay_out_of_memory(call *self, mc_out_of_memory_callback *callback, void *data);

/* Without `with_options`, the call is mc_heap_create, and only the size counts. */
void create_heap(call *self, const mc_heap_options *options, bool with_options, mc_heap **heap);
void grow_heap(call *self, size_t size);
void destroy_heap(call *self);

void launch(call *self, mc_kernel *kernel, size_t groups, size_t group_size, const mc_arg *args,
            size_t arg_count);

#endif

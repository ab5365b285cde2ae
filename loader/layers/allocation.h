/* The calls that give, take back and describe blocks. Each answers its call. */
#ifndef LOADER_LAYERS_ALLOCATION_H
#define LOADER_LAYERS_ALLOCATION_H

#include "call.h"

/* The arguments of any allocating call. The pool or device is the call's subject. */
typedef struct {
    enum { BY_ALLOC, BY_POOL_ALLOC, BY_CALLOC, BY_REALLOC, BY_PITCHED, BY_MEMORY_ALLOC } by;
    mc_queue *queue;
    size_t size; /* of one row */
    size_t rows; /* BY_CALLOC and BY_PITCHED only */
    size_t alignment;
    mc_memory_kind kind; /* BY_MEMORY_ALLOC only */
    size_t *pitch;
    void **ptr;
} request;

void allocate(call *self, const request *asked);

typedef enum { BY_FREE, BY_POOL_FREE, BY_MEMORY_FREE, BY_ADDRESS_RELEASE, BY_IPC_CLOSE } releaser;

void release(call *self, releaser by, void *ptr);

/* Answers with the adapter's status for a call on `ptr`, and names the block in a refusal. */
void answer_about(call *self, const void *ptr, mc_status status);

/* Under guards, a block's usable size is what was requested. */
void query_block(call *self, const void *ptr, mc_block_info *info);
void query_size(call *self, const void *ptr, size_t *size);

void export_block(call *self, const void *ptr, mc_ipc_handle *exported);

#endif

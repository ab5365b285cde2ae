/* GPUs, the driver contexts on them, and how a slot gets into one. */
#ifndef CUDA_CONTEXT_H
#define CUDA_CONTEXT_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "slots.h"
#include "status.h"

/* What discovery learned. Constant afterwards. */
typedef struct {
    CUdevice device;
    int ordinal;
    int architecture; /* 90 for compute capability 9.0 */
    size_t total_bytes;
    size_t page_bytes; /* 0 without virtual memory management */
    size_t max_pitch;
    bool integrated; /* its memory is the host's */
    bool maps_host_memory;
    bool manages_memory; /* and the host may touch that memory while kernels run */
    bool reads_pageable_memory;
    bool shares_memory;
    bool maps_for_rdma;
    mc_context *primary;
} gpu_facts;

struct mc_context {
    const gpu_facts *gpu;
    _Atomic(CUcontext) handle; /* a primary context's is NULL until first use */

    /* Of a wrapped context. A new context may get a destroyed one's handle, but never its id. */
    unsigned long long id;
    mc_context *next_wrapped;

    pthread_mutex_t mapping_lock;
    LIST_HEAD(, reservation) reservations;
    SLIST_HEAD(, mapping_peer) peers;

    pthread_mutex_t compiler_lock;
    nvrtc_library compiler; /* constant once it has a path */
};

/* A NULL handle stands for the GPU's primary context. Contexts live as long as the process. */
mc_status context_create(const gpu_facts *gpu, CUcontext handle, mc_context **context);

/* Retains a primary context on first use, which may create it. */
mc_status context_handle(mc_context *context, CUcontext *handle);

/* The calling thread's state, to put back. */
typedef struct {
    mc_status status;
    bool entered; /* false with MC_OK if the purpose has nothing left to do */
    bool pushed;
    bool relaxed;
    CUstreamCaptureMode capture_mode;
} context_scope;

/* Makes the context current. That is enough for calls that no capture objects to. */
context_scope scope_enter_lightly(mc_context *context, call_purpose purpose);

/* Also relaxes the thread's capture mode. Otherwise, while any stream is being captured, the driver
 * refuses to allocate, free or wait, and spoils the capture. */
context_scope scope_enter(mc_context *context, call_purpose purpose);

void scope_leave(context_scope *scope);

/* Keeps a scope until the end of the block, or returns from the function if it was not entered. */
#define WITHIN(new_scope) \
    __attribute__((cleanup(scope_leave))) context_scope scope = (new_scope); \
    if (!scope.entered) return scope.status

#define ENTER(context, purpose) WITHIN(scope_enter(context, purpose))

/* The NVRTC for a context, found on first use. */
mc_status context_compiler(mc_context *context, const nvrtc_library **nvrtc);

#endif

#ifndef CUDA_STREAM_H
#define CUDA_STREAM_H

#include "context.h"

struct mc_stream {
    mc_context *context;
    CUstream handle; /* never NULL: the legacy stream is CU_STREAM_LEGACY */
    uint64_t thread; /* whose CU_STREAM_PER_THREAD this is */
    bool owned;
    atomic_bool exposed; /* others know the handle, so they may be capturing it */
};

/* The handle through which the calling thread reaches the stream. */
CUstream stream_handle(const mc_stream *stream);

/* A stream, as a slot finds it. */
typedef struct {
    CUstream handle;
    bool captured; /* work goes into a graph, and waiting would spoil the capture */
} stream_view;

/* Needs the stream's context. Fails if any use of the stream would spoil another's capture. */
mc_status stream_look(mc_stream *stream, call_purpose purpose, stream_view *view);

/* ENTER for a slot that uses a stream, through the stream_view that this declares. */
#define ENTER_STREAM(stream, purpose, view) \
    ENTER((stream)->context, purpose); \
    stream_view view; \
    KIT_TRY(stream_look(stream, purpose, &(view)))

#endif

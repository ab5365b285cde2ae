#ifndef CUDA_STREAM_H
#define CUDA_STREAM_H

#include "context.h"

struct mc_stream {
    mc_context *context;
    CUstream handle; /* never NULL: the legacy stream is CU_STREAM_LEGACY */
    uint64_t thread; /* whose CU_STREAM_PER_THREAD this is */
    bool owned;
    atomic_bool exposed; /* others know the handle, so they may be capturing it */

    /* Once the stream is exposed, this follows all that the slots have queued outside captures. It
     * can be waited for when the stream cannot: during a capture, and after a guest has gone. */
    CUevent published;

    /* For guest.c. The atomics order nothing: the kit's lock lies between two visits. */
    atomic_bool has_had_guests;
    _Atomic uint64_t visitor; /* a thread, or 0; the next two are that thread's */
    CUstream guest;
    bool was_hindered; /* a capture kept this visit from publishing or waiting */
};

/* Nonzero. Unlike a pthread_t, it is never reused by a later thread, with a stream of its own. */
uint64_t stream_this_thread(void);

static inline bool stream_is_visited(const mc_stream *stream)
{
    uint64_t visitor = stream->visitor;
    return visitor && visitor == stream_this_thread();
}

/* These four need the stream's context. */

mc_status stream_check_context(mc_context *context, CUstream handle);

/* As stream_capture_id. */
mc_status capture_id_of(CUstream handle, uint64_t *id);

/* Moves `published` behind the stream's work so far, unless a capture forbids that. */
mc_status stream_publish_work(mc_stream *stream);

/* Comes before each use of a stream, in case it has had guests. */
mc_status guest_prepare(mc_stream *stream, call_purpose purpose);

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

/* A failure means a lost device, which the next wait reports. */
static inline void stream_end_work(mc_stream *const *stream)
{
    KIT_INSIST(stream_publish_work(*stream));
}

/* ENTER_STREAM for a slot that queues work, which is published at the end of the block. */
#define ENTER_WORK(stream, view) \
    ENTER_STREAM(stream, TO_WORK, view); \
    __attribute__((cleanup(stream_end_work), unused)) mc_stream *const working = (stream)

#endif

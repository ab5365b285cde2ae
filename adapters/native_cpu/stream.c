/* Streams, and markers, which have nothing to wait for and only keep the time. */
#include "stream.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "clock.h"
#include "fault.h"
#include "fork.h"
#include "slots.h"

struct mc_stream {
    pthread_mutex_t turn;
    LIST_ENTRY(mc_stream) link;
};

struct mc_marker {
    _Atomic uint64_t nanoseconds; /* recording releases the stream's work to those who wait */
    bool timed;
};

static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mc_stream) streams;

static void lock_streams(void)
{
    pthread_mutex_lock(&streams_lock);
}

static void unlock_streams(void)
{
    pthread_mutex_unlock(&streams_lock);
}

/* A fork does not wait for kernels, so the child may inherit a turn that nobody will end. */
static void reopen_streams(void)
{
    for (mc_stream *stream = LIST_FIRST(&streams); stream; stream = LIST_NEXT(stream, link))
        pthread_mutex_init(&stream->turn, NULL);
    unlock_streams();
}

CPU_AT_FORK(lock_streams, unlock_streams, reopen_streams)

mc_status cpu_turn_begin(mc_stream *stream)
{
    pthread_mutex_lock(&stream->turn);
    mc_status status = cpu_require_working();
    if (status != MC_OK) cpu_turn_end(stream);
    return status;
}

void cpu_turn_end(mc_stream *stream)
{
    pthread_mutex_unlock(&stream->turn);
}

mc_status cpu_stream_create(CPU_UNUSED mc_context *context, mc_stream **stream)
{
    KIT_TRY(cpu_require_working());
    *stream = malloc(sizeof **stream);
    if (!*stream) return kit_fail_host_memory();
    pthread_mutex_init(&(*stream)->turn, NULL);
    lock_streams();
    LIST_INSERT_HEAD(&streams, *stream, link);
    unlock_streams();
    return MC_OK;
}

mc_status cpu_stream_destroy(mc_stream *stream)
{
    lock_streams();
    LIST_REMOVE(stream, link);
    unlock_streams();
    pthread_mutex_destroy(&stream->turn);
    free(stream);
    return MC_OK;
}

mc_status cpu_stream_sync(mc_stream *stream)
{
    KIT_TRY(cpu_turn_begin(stream));
    cpu_turn_end(stream);
    return MC_OK;
}

mc_status cpu_marker_create(CPU_UNUSED mc_context *context, bool timed, mc_marker **marker)
{
    *marker = calloc(1, sizeof **marker);
    if (!*marker) return kit_fail_host_memory();
    (*marker)->timed = timed;
    return MC_OK;
}

mc_status cpu_marker_destroy(mc_marker *marker)
{
    free(marker);
    return MC_OK;
}

static uint64_t recorded_at(mc_marker *marker)
{
    return atomic_load_explicit(&marker->nanoseconds, memory_order_acquire);
}

mc_status cpu_marker_record(mc_marker *marker, mc_stream *stream)
{
    KIT_TRY(cpu_stream_sync(stream));
    uint64_t now = marker->timed ? kit_nanoseconds() : 0;
    atomic_store_explicit(&marker->nanoseconds, now, memory_order_release);
    return MC_OK;
}

mc_status cpu_marker_sync(mc_marker *marker)
{
    recorded_at(marker);
    return cpu_require_working();
}

mc_status cpu_marker_await(mc_marker *marker, CPU_UNUSED mc_stream *stream)
{
    return cpu_marker_sync(marker);
}

mc_status cpu_marker_query(mc_marker *marker, bool *finished)
{
    *finished = true;
    return cpu_marker_sync(marker);
}

mc_status cpu_marker_elapsed(mc_marker *start, mc_marker *end, double *seconds)
{
    *seconds = (double)(int64_t)(recorded_at(end) - recorded_at(start)) * 1e-9;
    return MC_OK;
}

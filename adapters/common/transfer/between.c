/* Copies from one queue's device to another's. The destination is of this adapter. The source may
 * be of any, and is reached only through the public calls in its table. */
#include <stdlib.h>

#include "interop.h"
#include "transfer/transfer.h"

enum { CHUNK_BYTES = 4 << 20, STAGES = 2 };

typedef struct {
    mc_queue *to_queue;
    char *to;
    mc_queue *from_queue;
    const char *from;
    size_t size;
    const mc_table *from_table;
    /* Of the source's device. Waiting for its queue instead would use up a heap's pending error. */
    mc_event *event;
} transfer;

static mc_status wait_for_source(const transfer *job)
{
    KIT_TRY(job->from_table->event_record(job->event, job->from_queue));
    return job->from_table->event_wait(job->event);
}

static mc_status download(const transfer *job, void *to, size_t offset, size_t size)
{
    KIT_TRY(job->from_table->copy(job->from_queue, to, job->from + offset, size));
    return KIT_INSIST(wait_for_source(job));
}

static mc_status upload(const transfer *job)
{
    KIT_TRY(wait_for_source(job));
    KIT_TRY(kit_backend.stream_copy(job->to_queue->stream, job->to, job->from, job->size));
    return KIT_INSIST(kit_backend.stream_sync(job->to_queue->stream));
}

static mc_status queue_in_order(const transfer *job, mc_event *copied)
{
    mc_stream *stream = job->to_queue->stream;
    mc_device *source = job->from_queue->device;
    KIT_TRY(kit_event_record(job->event, job->from_queue));
    KIT_TRY(kit_queue_wait_event(job->to_queue, job->event));
    KIT_TRY(
        source == job->to_queue->device
            ? kit_backend.stream_copy(stream, job->to, job->from, job->size)
            : kit_backend.stream_copy_peer(stream, job->to, source->context, job->from, job->size));
    mc_status status = kit_event_record(copied, job->to_queue);
    if (status == MC_OK) status = kit_queue_wait_event(job->from_queue, copied);
    if (status != MC_OK) kit_backend.stream_sync(stream); /* the source may be freed next */
    return status;
}

/* Both queues are of this adapter. The host does not wait. */
static mc_status copy_by_driver(const transfer *job)
{
    if (job->from_queue->device == job->to_queue->device) return queue_in_order(job, job->event);
    mc_event *copied;
    KIT_TRY(kit_event_create(job->to_queue->device, &copied));
    mc_status status = queue_in_order(job, copied);
    kit_event_destroy(copied);
    return status;
}

/* A chunk comes down into one stage while the one before goes up from the other. */
static mc_status relay_chunks(const transfer *job, char *stages)
{
    mc_stream *stream = job->to_queue->stream;
    for (size_t done = 0; done < job->size; done += CHUNK_BYTES) {
        char *stage = stages + done % ((size_t)STAGES * CHUNK_BYTES);
        size_t size = kit_smaller(CHUNK_BYTES, job->size - done);
        KIT_TRY(download(job, stage, done, size));
        KIT_TRY(kit_backend.stream_sync(stream));
        KIT_TRY(kit_backend.stream_copy(stream, job->to + done, stage, size));
    }
    return MC_OK;
}

/* Pinned stages let the two directions overlap, which repays pinning on a long copy only. */
static mc_status copy_through_host(const transfer *job)
{
    static const mc_memory_spec pinned_spec = {.kind = MC_MEMORY_HOST};
    mc_context *context = job->to_queue->device->context;
    size_t size = kit_smaller(job->size, (size_t)STAGES * CHUNK_BYTES);
    void *stages;
    bool pinned =
        job->size > size && kit_backend.raw_alloc(context, &pinned_spec, size, &stages) == MC_OK;
    if (!pinned) stages = malloc(size);
    if (!stages) return kit_fail_host_memory();

    mc_status status = relay_chunks(job, stages);
    mc_status drained = KIT_INSIST(kit_backend.stream_sync(job->to_queue->stream));
    if (pinned)
        KIT_INSIST(kit_backend.raw_free(context, &pinned_spec, stages, size));
    else
        free(stages);
    return status != MC_OK ? status : drained;
}

static mc_status copy_by_best_route(const transfer *job, mc_device *from_device)
{
    mc_device *to_device = job->to_queue->device;
    if (from_device == to_device) return copy_by_driver(job);
    bool one_adapter = kit_owns(from_device);
    if (kit_queue_capture_id(job->to_queue) ||
        (one_adapter && kit_queue_capture_id(job->from_queue)))
        return kit_fail(MC_ERROR_UNSUPPORTED, "a copy between devices cannot be captured");
    if (one_adapter && to_device->description.shares_markers) {
        mc_status status = copy_by_driver(job);
        if (status != MC_ERROR_UNSUPPORTED) return status;
    }
    /* The source is read only after the earlier work of both queues. */
    KIT_TRY(kit_backend.stream_sync(job->to_queue->stream));
    if (to_device->description.host_memory) return download(job, job->to, 0, job->size);
    uint64_t is_host;
    KIT_TRY(job->from_table->device_get(from_device, MC_DEVICE_IS_HOST, &is_host));
    return is_host ? upload(job) : copy_through_host(job);
}

static mc_status copy_between(mc_queue *to_queue, void *to, mc_queue *from_queue, const void *from,
                              size_t size)
{
    KIT_REQUIRE(from_queue);
    if (size == 0) return MC_OK;
    KIT_TRY(kit_check_copy(to, from, size));
    if (from_queue == to_queue) return kit_backend.stream_copy(to_queue->stream, to, from, size);

    transfer job = {to_queue, to, from_queue, from, size, kit_table_of(from_queue), NULL};
    mc_device *from_device;
    KIT_TRY(job.from_table->queue_device(from_queue, &from_device));
    KIT_TRY(job.from_table->event_create(from_device, &job.event));
    mc_status status = copy_by_best_route(&job, from_device);
    job.from_table->event_destroy(job.event);
    return status;
}

mc_status kit_copy_between(mc_queue *to_queue, void *to, mc_queue *from_queue, const void *from,
                           size_t size)
{
    return kit_finish(copy_between(to_queue, to, from_queue, from, size),
                      "mc_copy_between(to=%p, from=%p, size=%zu)", to, from, size);
}

/* An adapter with just the required slots. Its device is host memory, with no compiler, and each of
 * its slots has finished when it returns. The kit adds pools, heaps, checks and messages.
 * <mc/backend.h> has the contract of each slot. */
#include <kit.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define CAPACITY ((size_t)4 << 30)
#define ALIGNMENT 256

struct mc_context {
    _Atomic size_t used_bytes; /* orders nothing */
};

struct mc_stream {
    mc_context *context; /* where a driver's queue would be */
};

struct mc_marker {
    _Atomic int64_t nanoseconds; /* a record releases the stream's work to those who read it */
};

static mc_status discover(const mc_discovery *discovery)
{
    static mc_context context;
    static const mc_device_description description = {
        .name = "Example device",
        .type = MC_DEVICE_OTHER,
        .compute_units = 1,
        .warp_size = 1,
        .max_group_size = 1,
        .max_groups = 1,
        .total_bytes = CAPACITY,
        .max_allocation_bytes = CAPACITY,
        .synchronous = true,
    };
    return discovery->add_device(&context, &description);
}

/* Refusing by default keeps this right when the API gains a capability. */
static mc_status context_supports(mc_context *context, mc_capability capability)
{
    if (capability == MC_CAN_HOST_MEMORY || capability == MC_CAN_SHARED_MEMORY) return MC_OK;
    return kit_fail(MC_ERROR_UNSUPPORTED, "the example device has only memory and copies");
}

/* Memory */

static mc_status raw_alloc(mc_context *context, const mc_memory_spec *spec, size_t size, void **ptr)
{
    size_t used = context->used_bytes;
    do {
        if (size > CAPACITY - used) return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the device is full");
    } while (!atomic_compare_exchange_weak(&context->used_bytes, &used, used + size));
    if (posix_memalign(ptr, ALIGNMENT, size) == 0) return MC_OK;
    context->used_bytes -= size;
    return kit_fail_host_memory();
}

static mc_status raw_free(mc_context *context, const mc_memory_spec *spec, void *ptr, size_t size)
{
    free(ptr);
    context->used_bytes -= size;
    return MC_OK;
}

/* Streams */

static mc_status stream_create(mc_context *context, mc_stream **stream)
{
    *stream = malloc(sizeof **stream);
    if (!*stream) return kit_fail_host_memory();
    (*stream)->context = context;
    return MC_OK;
}

static mc_status stream_destroy(mc_stream *stream)
{
    free(stream);
    return MC_OK;
}

static mc_status stream_sync(mc_stream *stream)
{
    return MC_OK;
}

static mc_status stream_copy(mc_stream *stream, void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    return MC_OK;
}

static mc_status stream_fill(mc_stream *stream, void *to, const void *pattern, size_t pattern_size,
                             size_t size)
{
    memcpy(to, pattern, pattern_size);
    for (size_t done = pattern_size; done < size; done *= 2)
        memcpy((char *)to + done, to, done < size - done ? done : size - done);
    return MC_OK;
}

/* Markers */

static mc_status marker_create(mc_context *context, bool timed, mc_marker **marker)
{
    *marker = calloc(1, sizeof **marker);
    return *marker ? MC_OK : kit_fail_host_memory();
}

static mc_status marker_destroy(mc_marker *marker)
{
    free(marker);
    return MC_OK;
}

static mc_status marker_record(mc_marker *marker, mc_stream *stream)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    marker->nanoseconds = now.tv_sec * 1000000000 + now.tv_nsec;
    return MC_OK;
}

static mc_status marker_sync(mc_marker *marker)
{
    (void)atomic_load(&marker->nanoseconds);
    return MC_OK;
}

static mc_status marker_await(mc_marker *marker, mc_stream *stream)
{
    return marker_sync(marker);
}

static mc_status marker_query(mc_marker *marker, bool *finished)
{
    *finished = true;
    return marker_sync(marker);
}

static mc_status marker_elapsed(mc_marker *start, mc_marker *end, double *seconds)
{
    *seconds = (double)(end->nanoseconds - start->nanoseconds) * 1e-9;
    return MC_OK;
}

const mc_table *mc_adapter_table(void)
{
    static const mc_table table = {
        .name = "example",
        .discover = discover,
        .context_supports = context_supports,
        .raw_alloc = raw_alloc,
        .raw_free = raw_free,
        .stream_create = stream_create,
        .stream_destroy = stream_destroy,
        .stream_sync = stream_sync,
        .stream_copy = stream_copy,
        .stream_fill = stream_fill,
        .marker_create = marker_create,
        .marker_destroy = marker_destroy,
        .marker_record = marker_record,
        .marker_sync = marker_sync,
        .marker_await = marker_await,
        .marker_query = marker_query,
        .marker_elapsed = marker_elapsed,
    };
    return kit_complete(&table);
}

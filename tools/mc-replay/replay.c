#include "replay.h"

#include <stdlib.h>

#include "progress.h"

#define TRY(call) \
    do { \
        mc_status tried = (call); \
        if (tried != MC_OK) return tried; \
    } while (0)

/* Between two looks at the clock. */
enum { BATCH_EVENTS = 4096 };

typedef struct {
    replay *out;
    mc_pool *pool;
    mc_event *hand_over;
    mc_queue *queues[MAX_QUEUES];
    uint32_t done; /* events */
} stage;

static mc_status set_up(stage *self)
{
    replay *out = self->out;
    TRY(mc_device_default(&out->device));
    TRY(mc_pool_create(out->device, MC_MEMORY_DEVICE, &self->pool));
    TRY(mc_pool_set(self->pool, MC_POOL_LIMIT_BYTES, out->limit));
    TRY(mc_event_create(out->device, &self->hand_over));
    for (; out->queue_count < out->trace->stream_count && out->queue_count < MAX_QUEUES;
         out->queue_count++)
        TRY(mc_queue_create(out->device, &self->queues[out->queue_count]));
    return MC_OK;
}

static mc_queue *queue_of(const stage *self, uint32_t event)
{
    return self->queues[self->out->trace->events[event].stream % MAX_QUEUES];
}

static mc_status allocate(stage *self, uint32_t block)
{
    replay *out = self->out;
    out->calls++;
    mc_status status = mc_pool_alloc(self->pool, queue_of(self, self->done),
                                     out->trace->blocks[block].size, 0, &out->addresses[block]);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    if (!out->refusal_count++) {
        out->first_refusal = self->done;
        snprintf(out->refusal, sizeof out->refusal, "%s", mc_last_error());
    }
    return MC_OK;
}

/* A log does not show how the program made the freeing stream follow the allocating one. */
static mc_status release(stage *self, uint32_t block)
{
    replay *out = self->out;
    if (!out->addresses[block]) return MC_OK;
    mc_queue *queue = queue_of(self, self->done);
    mc_queue *owner = out->queue_count > 1 ? queue_of(self, out->trace->blocks[block].born) : queue;
    if (owner != queue) {
        TRY(mc_event_record(self->hand_over, owner));
        TRY(mc_queue_wait_event(queue, self->hand_over));
    }
    out->calls++;
    return mc_free(queue, out->addresses[block]);
}

static mc_status play_batch(stage *self, uint32_t end)
{
    double start = seconds_now();
    for (; self->done < end; self->done++) {
        const trace_event *event = &self->out->trace->events[self->done];
        if (event->action == TRACE_ALLOCATE) TRY(allocate(self, event->block));
        if (event->action == TRACE_FREE) TRY(release(self, event->block));
    }
    self->out->seconds += seconds_now() - start;
    progress_show(end);
    return MC_OK;
}

static mc_status play(stage *self)
{
    replay *out = self->out;
    progress_start("Replaying", out->trace->event_count);
    for (uint32_t slice = 0; slice < out->slice_count; slice++) {
        uint32_t end = replay_slice_start(out, slice + 1);
        while (self->done < end)
            TRY(play_batch(self,
                           end - self->done < BATCH_EVENTS ? end : self->done + BATCH_EVENTS));
        uint64_t *reserved = &out->slice_reserved[slice];
        TRY(mc_pool_get(self->pool, MC_POOL_PEAK_RESERVED_BYTES, reserved));
        TRY(mc_pool_set(self->pool, MC_POOL_PEAK_RESERVED_BYTES, 0));
        if (*reserved > out->peak_reserved_bytes) out->peak_reserved_bytes = *reserved;
    }
    return mc_pool_get(self->pool, MC_POOL_DRIVER_CALLS, &out->driver_calls);
}

/* The figures are in, so a failure here would change nothing. */
static void clear_away(stage *self)
{
    const replay *out = self->out;
    for (uint32_t i = 0; i < out->trace->block_count; i++) {
        const trace_block *block = &out->trace->blocks[i];
        if (out->addresses[i] && block->died >= self->done)
            mc_free(queue_of(self, block->born), out->addresses[i]);
    }
    for (uint32_t i = 0; i < out->queue_count; i++)
        mc_queue_destroy(self->queues[i]);
    if (self->hand_over) mc_event_destroy(self->hand_over);
    if (self->pool) mc_pool_destroy(self->pool);
}

static uint64_t peak_served(const replay *self)
{
    if (!self->refusal_count) return self->trace->peak_live_bytes;
    uint64_t live = 0, peak = 0;
    for (uint32_t i = 0; i < self->trace->event_count; i++) {
        live += replay_change(self, &self->trace->events[i]);
        if (live > peak) peak = live;
    }
    return peak;
}

bool replay_run(replay *self)
{
    self->first_refusal = TRACE_NEVER;
    self->addresses = calloc((size_t)self->trace->block_count + 1, sizeof(void *));
    self->slice_reserved = calloc(self->slice_count, sizeof(uint64_t));
    if (!self->addresses || !self->slice_reserved) {
        snprintf(self->error, sizeof self->error, "the host is out of memory");
        return false;
    }
    stage scene = {.out = self};
    bool played = set_up(&scene) == MC_OK && play(&scene) == MC_OK;
    if (!played) snprintf(self->error, sizeof self->error, "%s", mc_last_error());
    clear_away(&scene);
    self->peak_served_bytes = peak_served(self);
    return played;
}

void replay_release(replay *self)
{
    free(self->addresses);
    free(self->slice_reserved);
}

uint32_t replay_slice_start(const replay *self, uint32_t slice)
{
    return (uint32_t)((uint64_t)self->trace->event_count * slice / self->slice_count);
}

uint64_t replay_change(const replay *self, const trace_event *event)
{
    uint64_t size = self->addresses[event->block] ? self->trace->blocks[event->block].size : 0;
    return event->action == TRACE_FREE ? -size : size;
}

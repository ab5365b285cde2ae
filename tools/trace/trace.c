#include "trace.h"

#include <stdlib.h>
#include <string.h>

#include "reader.h"

/* Goes through the ordered events, for each block's span and for the peak. */
static bool survey(reader *in)
{
    trace *self = in->out;
    uint64_t live = 0;
    for (uint32_t i = 0; i < self->event_count; i++) {
        const trace_event *event = &self->events[i];
        trace_block *block = &self->blocks[event->block];
        if (event->action == TRACE_FAILURE) {
            if (!self->failure_count++) self->first_failure = i;
        } else if (event->action == TRACE_FREE) {
            block->died = i;
            live -= block->size;
        } else if (__builtin_add_overflow(live, block->size, &live)) {
            in->line = event->line ? event->line : self->events[block->died].line;
            return reader_fail(in, "the live blocks add up to 2^64 bytes or more");
        } else {
            block->born = i;
        }
        if (live <= self->peak_live_bytes) continue;
        self->peak_live_bytes = live;
        self->peak_event = i;
    }
    self->allocation_count = self->block_count - self->inherited_count - self->failure_count;
    return true;
}

static bool read_stages(reader *in)
{
    if (!source_advance(in) || !header_find(in) || !rows_read(in)) return false;
    in->line = 0;
    bool ordered = in->out->format == TRACE_EVENT_LOG ? event_log_finish(in) : lifetimes_finish(in);
    return ordered && survey(in);
}

bool trace_read(trace *self, FILE *file, trace_progress *progress)
{
    *self = (trace){.first_failure = TRACE_NEVER, .peak_event = TRACE_NEVER};
    reader *in = calloc(1, sizeof *in);
    if (!in) {
        self->out_of_memory = true;
        strcpy(self->error, "the host is out of memory"); // NOLINT(*strcpy): it fits
        return false;
    }
    in->out = self;
    in->source.file = file;
    in->source.progress = progress;
    bool whole = read_stages(in);
    source_close(&in->source);
    free(in->blocks_by_pointer.entries);
    free(in->streams.entries);
    free(in);
    if (!whole) trace_release(self);
    return whole;
}

void trace_release(trace *self)
{
    free(self->events);
    free(self->blocks);
    free(self->ids);
}

#include "report.h"

#include <inttypes.h>
#include <stdlib.h>

static int descending(uint64_t left, uint64_t right)
{
    return (left < right) - (left > right);
}

static int by_size(const void *left, const void *right, void *blocks)
{
    const trace_block *a = (const trace_block *)blocks + *(const uint32_t *)left;
    const trace_block *b = (const trace_block *)blocks + *(const uint32_t *)right;
    return a->size != b->size ? descending(a->size, b->size) : descending(b->born, a->born);
}

static int by_total(const void *left, const void *right)
{
    const size_group *a = left, *b = right;
    int order = descending(a->size * a->count, b->size * b->count);
    return order ? order : descending(a->size, b->size);
}

static void group_by_size(census *self, const trace *recorded)
{
    for (uint32_t i = 0; i < self->block_count; i++) {
        uint64_t size = recorded->blocks[self->largest[i]].size;
        if (!i || self->sizes[self->size_count - 1].size != size)
            self->sizes[self->size_count++].size = size;
        self->sizes[self->size_count - 1].count++;
        self->bytes += size;
    }
    qsort(self->sizes, self->size_count, sizeof *self->sizes, by_total);
}

/* A request that is refused at this very event never became live. */
static bool take_census(census *self, const trace *recorded, bool refused, uint32_t top)
{
    if (self->event == TRACE_NEVER) return true;
    self->largest = calloc(recorded->block_count, sizeof *self->largest);
    if (!self->largest) return false;
    for (uint32_t i = 0; i < recorded->block_count; i++) {
        const trace_block *block = &recorded->blocks[i];
        if (trace_is_live(block, self->event) && !(refused && block->born == self->event))
            self->largest[self->block_count++] = i;
    }
    qsort_r(self->largest, self->block_count, sizeof *self->largest, by_size, recorded->blocks);
    self->sizes = calloc((size_t)self->block_count + 1, sizeof *self->sizes);
    if (!self->sizes) return false;
    group_by_size(self, recorded);
    self->listed_blocks = self->block_count < top ? self->block_count : top;
    self->listed_sizes = self->size_count < top ? self->size_count : top;
    return true;
}

bool report_gather(report *self, const char *path, const replay *played, uint32_t top)
{
    const trace *recorded = played->trace;
    *self = (report){.path = path, .trace = recorded, .replay = played};
    self->moments[AT_PEAK].event = recorded->peak_event;
    self->moments[AT_FAILURE].event = recorded->first_failure;
    self->moments[AT_REFUSAL].event = played->first_refusal;
    self->moments[AT_END].event = recorded->event_count ? recorded->event_count - 1 : TRACE_NEVER;
    for (moment each = 0; each < MOMENT_COUNT; each++)
        if (!take_census(&self->moments[each], recorded, each == AT_REFUSAL, top)) return false;
    return true;
}

void report_release(report *self)
{
    for (moment each = 0; each < MOMENT_COUNT; each++) {
        free(self->moments[each].largest);
        free(self->moments[each].sizes);
    }
}

const char *format_name(const trace *recorded)
{
    return recorded->format == TRACE_EVENT_LOG ? "event log" : "lifetimes";
}

double nanoseconds_per_call(const replay *played)
{
    return played->calls ? played->seconds * 1e9 / (double)played->calls : 0;
}

const char *block_name(const trace *recorded, const trace_block *block, figure *room)
{
    if (recorded->format == TRACE_LIFETIMES) return recorded->ids + block->name;
    snprintf(room->text, sizeof room->text, "0x%" PRIx64, block->name);
    return room->text;
}

figure event_time(const trace *recorded, uint32_t event)
{
    figure result = {0};
    uint64_t instant = recorded->events[event].instant;
    unsigned seconds = (unsigned)(instant / 1000000);
    if (recorded->format == TRACE_LIFETIMES)
        snprintf(result.text, sizeof result.text, "%" PRIu64, instant);
    else if (instant != TRACE_NO_INSTANT)
        snprintf(result.text, sizeof result.text, "%02u:%02u:%02u.%06u", seconds / 3600,
                 seconds / 60 % 60, seconds % 60, (unsigned)(instant % 1000000));
    return result;
}

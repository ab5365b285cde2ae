/* What mc-replay reports, whatever the format. */
#ifndef MC_REPLAY_REPORT_H
#define MC_REPLAY_REPORT_H

#include "common/text.h"
#include "replay.h"

typedef struct {
    uint64_t size;
    uint32_t count;
} size_group;

/* What was live just after one event. */
typedef struct {
    uint32_t event; /* TRACE_NEVER if the trace has no such moment */
    uint64_t bytes;
    uint32_t block_count, size_count;
    uint32_t *largest; /* blocks, the largest first, and among equals the oldest */
    size_group *sizes; /* those that hold most first */
    uint32_t listed_blocks, listed_sizes;
} census;

/* A failure is one that the trace records; a refusal is one in the replay. */
typedef enum { AT_PEAK, AT_FAILURE, AT_REFUSAL, AT_END, MOMENT_COUNT } moment;

typedef struct {
    const char *path;
    const trace *trace;
    const replay *replay;
    census moments[MOMENT_COUNT];
} report;

/* Lists `top` blocks and sizes at each moment. False if the host ran out of memory; release the
 * report in both cases. */
bool report_gather(report *self, const char *path, const replay *played, uint32_t top);
void report_release(report *self);

const char *format_name(const trace *recorded);
double nanoseconds_per_call(const replay *played);

/* The block's pointer, written to `room`, or its id. */
const char *block_name(const trace *recorded, const trace_block *block, figure *room);

/* The time of day, or the step of a lifetimes file. Empty if the trace does not say. */
figure event_time(const trace *recorded, uint32_t event);

void print_text(const report *self);

/* False if the host ran out of memory. */
bool print_json(const report *self);

#endif

/* The trace reader: any bytes give an error, or events that can be replayed. */
#include "trace/trace.h"
#include "fuzz.h"

static void check_event(const trace *recorded, uint32_t index)
{
    const trace_event *event = &recorded->events[index];
    FUZZ_CHECK(event->block < recorded->block_count && event->stream < recorded->stream_count);
    const trace_block *block = &recorded->blocks[event->block];
    if (event->action == TRACE_ALLOCATE) FUZZ_CHECK(block->born == index && block->size);
    if (event->action == TRACE_FREE) FUZZ_CHECK(block->died == index && block->born < index);
    if (event->action == TRACE_FAILURE) FUZZ_CHECK(block->born == TRACE_NEVER);
    if (recorded->format == TRACE_EVENT_LOG || !index) return;
    const trace_event *before = event - 1;
    FUZZ_CHECK(before->instant < event->instant ||
               (before->instant == event->instant &&
                (before->action == TRACE_FREE || event->action == TRACE_ALLOCATE)));
}

static uint64_t live_after(const trace *recorded, uint32_t event)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < recorded->block_count; i++)
        if (trace_is_live(&recorded->blocks[i], event)) bytes += recorded->blocks[i].size;
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trace recorded;
    FILE *file = fmemopen((void *)data, size, "r");
    FUZZ_CHECK(file);
    bool accepted = trace_read(&recorded, file, NULL);
    fclose(file);
    FUZZ_CHECK(accepted || *recorded.error);
    if (!accepted) return 0;

    uint64_t peak = 0;
    for (uint32_t i = 0; i < recorded.event_count; i++) {
        check_event(&recorded, i);
        uint64_t live = live_after(&recorded, i);
        if (live > peak) peak = live;
    }
    FUZZ_CHECK(peak == recorded.peak_live_bytes);
    FUZZ_CHECK(!recorded.cut_off || recorded.note_count);
    trace_release(&recorded);
    return 0;
}

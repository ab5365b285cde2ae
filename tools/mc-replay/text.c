#include "options.h"
#include "report.h"

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_bytes(const char *label, uint64_t bytes)
{
    printf("%-15s%s (%s bytes)", label, short_size(bytes).text, grouped(bytes).text);
}

static void print_trace(const report *self)
{
    const trace *recorded = self->trace;
    print_line(stdout, "Trace          ", self->path);
    printf("%-15s%s, %s allocation%s on %s stream%s%s\n", "", format_name(recorded),
           grouped(recorded->allocation_count).text, plural(recorded->allocation_count),
           grouped(recorded->stream_count).text, plural(recorded->stream_count),
           recorded->cut_off ? ", cut off" : "");
    if (recorded->inherited_count)
        printf("%-15s%s more from before the recording\n", "",
               grouped(recorded->inherited_count).text);
    if (recorded->empty_count)
        printf("%-15s%s more left out as empty\n", "", grouped(recorded->empty_count).text);
    if (recorded->failure_count)
        printf("%-15s%s more that failed in the recorded program\n", "",
               grouped(recorded->failure_count).text);
}

static void print_replay(const replay *played)
{
    fputs("Device         ", stdout);
    print_foreign(stdout, mc_device_adapter(played->device));
    print_line(stdout, ", ", mc_device_name(played->device));
    if (played->limit != NO_LIMIT) {
        print_bytes("Limit", played->limit);
        putchar('\n');
    }
    print_bytes("Peak live", played->trace->peak_live_bytes);
    if (played->refusal_count)
        printf("\n%-15s%s request%s, so at most %s were served", "Refused",
               grouped(played->refusal_count).text, plural(played->refusal_count),
               short_size(played->peak_served_bytes).text);
    putchar('\n');
    print_bytes("Peak reserved", played->peak_reserved_bytes);
    if (played->peak_served_bytes)
        printf(", %.1f%% more",
               100 * ((double)played->peak_reserved_bytes / (double)played->peak_served_bytes - 1));
    printf("\n%-15s%s\n", "Driver calls", grouped(played->driver_calls).text);
    printf("%-15s%.1f ns, over %s call%s\n", "Time per call", nanoseconds_per_call(played),
           grouped(played->calls).text, plural(played->calls));
}

static void print_place(const trace *recorded, uint32_t event)
{
    uint32_t line = recorded->events[event].line;
    figure time = event_time(recorded, event);
    if (line)
        printf("line %u", line);
    else
        fputs("before the recording", stdout);
    if (*time.text)
        printf(", %s %s", recorded->format == TRACE_LIFETIMES ? "step" : "at", time.text);
}

static void print_sizes(const census *live)
{
    static const char row[] = "  %10s  %4.0f%%  %9s  %s%s\n";
    if (!live->listed_sizes) return;
    printf("  %10s  %5s  %9s  %s\n", "Held", "Share", "Blocks", "Bytes each");
    uint64_t bytes = live->bytes;
    uint32_t blocks = live->block_count;
    for (const size_group *group = live->sizes; group < live->sizes + live->listed_sizes; group++) {
        uint64_t held = group->size * group->count;
        printf(row, short_size(held).text, 100 * (double)held / (double)live->bytes,
               grouped(group->count).text, grouped(group->size).text, "");
        bytes -= held;
        blocks -= group->count;
    }
    uint32_t others = live->size_count - live->listed_sizes;
    if (others)
        printf(row, short_size(bytes).text, 100 * (double)bytes / (double)live->bytes,
               grouped(blocks).text, grouped(others).text,
               others == 1 ? " other size" : " other sizes");
}

static void print_largest(const trace *recorded, const census *live)
{
    if (live->listed_blocks) printf("  %10s\n", "Largest");
    for (uint32_t i = 0; i < live->listed_blocks; i++) {
        const trace_block *block = &recorded->blocks[live->largest[i]];
        figure room;
        printf("  %10s  %s", short_size(block->size).text,
               recorded->format == TRACE_LIFETIMES ? "id " : "");
        print_foreign(stdout, block_name(recorded, block, &room));
        fputs(" from ", stdout);
        print_place(recorded, block->born);
        puts(block->died == TRACE_NEVER ? ", never freed" : "");
    }
}

static void print_moment(const report *self, moment which)
{
    static const char *const titles[] = {"the peak", "the first failure in the trace",
                                         "the first refusal in the replay", "the end"};
    const census *live = &self->moments[which];
    if (live->event == TRACE_NEVER || (which == AT_END && !live->block_count)) return;
    printf("\nLive at %s (", titles[which]);
    print_place(self->trace, live->event);
    printf("): %s in %s block%s\n", short_size(live->bytes).text, grouped(live->block_count).text,
           plural(live->block_count));
    if (which == AT_FAILURE || which == AT_REFUSAL) {
        print_bytes("  The request was for ",
                    self->trace->blocks[self->trace->events[live->event].block].size);
        putchar('\n');
    }
    if (which == AT_REFUSAL) print_line(stdout, "  ", self->replay->refusal);
    print_sizes(live);
    print_largest(self->trace, live);
}

void print_text(const report *self)
{
    print_trace(self);
    print_replay(self->replay);
    for (moment each = 0; each < MOMENT_COUNT; each++)
        print_moment(self, each);
}

#include "common/json.h"
#include "options.h"
#include "report.h"

static bool add_integer_unless(cJSON *object, const char *name, uint64_t value, uint64_t none)
{
    return value == none ? cJSON_AddNullToObject(object, name) != NULL
                         : add_integer(object, name, value);
}

static bool add_place(cJSON *object, const trace *recorded, uint32_t event)
{
    figure time = event_time(recorded, event);
    return add_integer_unless(object, "line", recorded->events[event].line, 0) &&
           add_text_or_null(object, "time", *time.text ? time.text : NULL);
}

static bool describe_block(cJSON *object, const trace *recorded, const trace_block *block)
{
    figure room;
    uint32_t freed = block->died == TRACE_NEVER ? 0 : recorded->events[block->died].line;
    return add_text(object, "name", block_name(recorded, block, &room)) &&
           add_integer(object, "bytes", block->size) && add_place(object, recorded, block->born) &&
           add_integer_unless(object, "freed_line", freed, 0);
}

static bool describe_size(cJSON *object, const size_group *group)
{
    return add_integer(object, "bytes_each", group->size) &&
           add_integer(object, "blocks", group->count) &&
           add_integer(object, "bytes", group->size * group->count);
}

static bool add_lists(cJSON *object, const trace *recorded, const census *live)
{
    cJSON *sizes = cJSON_AddArrayToObject(object, "sizes");
    cJSON *largest = cJSON_AddArrayToObject(object, "largest");
    bool whole = sizes && largest;
    for (uint32_t i = 0; whole && i < live->listed_sizes; i++)
        whole = describe_size(append_object(sizes), &live->sizes[i]);
    for (uint32_t i = 0; whole && i < live->listed_blocks; i++)
        whole =
            describe_block(append_object(largest), recorded, &recorded->blocks[live->largest[i]]);
    return whole;
}

static bool add_moment(cJSON *root, const report *self, moment which)
{
    static const char *const names[] = {"at_peak", "at_first_failure", "at_first_refusal",
                                        "at_end"};
    const census *live = &self->moments[which];
    if (live->event == TRACE_NEVER) return cJSON_AddNullToObject(root, names[which]);
    cJSON *object = cJSON_AddObjectToObject(root, names[which]);
    uint64_t request = self->trace->blocks[self->trace->events[live->event].block].size;
    return add_place(object, self->trace, live->event) &&
           (which == AT_PEAK || which == AT_END || add_integer(object, "request_bytes", request)) &&
           (which != AT_REFUSAL || add_text(object, "message", self->replay->refusal)) &&
           add_integer(object, "live_bytes", live->bytes) &&
           add_integer(object, "live_blocks", live->block_count) &&
           add_lists(object, self->trace, live);
}

static bool add_trace(cJSON *root, const trace *recorded)
{
    cJSON *notes = cJSON_AddArrayToObject(root, "notes");
    bool whole = notes != NULL;
    for (uint32_t i = 0; whole && i < recorded->note_count; i++)
        whole = append_text(notes, recorded->notes[i]);
    return whole && add_text(root, "format", format_name(recorded)) &&
           cJSON_AddBoolToObject(root, "cut_off", recorded->cut_off) &&
           add_integer(root, "allocations", recorded->allocation_count) &&
           add_integer(root, "inherited_blocks", recorded->inherited_count) &&
           add_integer(root, "empty_requests", recorded->empty_count) &&
           add_integer(root, "failures", recorded->failure_count) &&
           add_integer(root, "streams", recorded->stream_count) &&
           add_integer(root, "peak_live_bytes", recorded->peak_live_bytes);
}

static bool add_replay(cJSON *root, const replay *played)
{
    double tenths = (double)(uint64_t)(10 * nanoseconds_per_call(played) + 0.5);
    return add_text(root, "adapter", mc_device_adapter(played->device)) &&
           add_text(root, "device", mc_device_name(played->device)) &&
           add_integer_unless(root, "limit_bytes", played->limit, NO_LIMIT) &&
           add_integer(root, "refusals", played->refusal_count) &&
           add_integer(root, "peak_served_bytes", played->peak_served_bytes) &&
           add_integer(root, "peak_reserved_bytes", played->peak_reserved_bytes) &&
           add_integer(root, "driver_calls", played->driver_calls) &&
           add_integer(root, "calls", played->calls) &&
           cJSON_AddNumberToObject(root, "ns_per_call", tenths / 10);
}

bool print_json(const report *self)
{
    cJSON *root = cJSON_CreateObject();
    bool whole = add_text(root, "version", mc_version()) && add_text(root, "trace", self->path) &&
                 add_trace(root, self->trace) && add_replay(root, self->replay);
    for (moment each = 0; whole && each < MOMENT_COUNT; each++)
        whole = add_moment(root, self, each);
    return print_and_delete(root, whole);
}

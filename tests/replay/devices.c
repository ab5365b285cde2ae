/* Replays that run on every adapter. */
#include <inttypes.h>
#include <stdlib.h>

#include "support.h"

static const char events[] = TRACES "/events.csv";

TestSuite(devices, .init = enter_scratch, .fini = close_scratch);

static const outcome *replay_whole(const char *path, const char *limit)
{
    const outcome *result = limit ? REPLAY("-j", "--limit", limit, path) : REPLAY("-j", path);
    cr_assert_eq(result->status, 0, "%s: %s%.600s", path, result->errors, result->output);
    cr_assert_geq(FIGURE(result, "peak_reserved_bytes"), FIGURE(result, "peak_live_bytes"));
    cr_assert_gt(FIGURE(result, "driver_calls"), 0);
    cr_assert_str_eq(TEXT(result, "adapter"), getenv("MC_ADAPTERS"));
    return result;
}

Test(devices, two_streams)
{
    const outcome *result = replay_whole(events, NULL);
    cr_assert_eq(FIGURE(result, "peak_live_bytes"), EVENTS_PEAK);
    cr_assert_eq(FIGURE(result, "calls"), 9);
}

Test(devices, a_refusal_is_reported_and_the_replay_goes_on)
{
    const outcome *result = REPLAY("--json", "--limit", "7MB", events);
    cr_assert_eq(result->status, 1, "%s", result->errors);
    cr_assert_eq(FIGURE(result, "refusals"), 1);
    cr_assert_eq(FIGURE(result, "calls"), 8);
    cr_assert_eq(FIGURE(result, "peak_live_bytes"), EVENTS_PEAK);
    cr_assert_eq(FIGURE(result, "peak_served_bytes"), 3052000);
    cr_assert_leq(FIGURE(result, "peak_reserved_bytes"), 7000000);
    cr_assert_eq(FIGURE(result, "at_first_refusal.line"), 8);
    cr_assert_eq(FIGURE(result, "at_first_refusal.request_bytes"), 5000000);
    cr_assert_eq(FIGURE(result, "at_first_refusal.live_bytes"), 3052000);
    CONTAINS(TEXT(result, "at_first_refusal.message"), "limit");
}

Test(devices, more_streams_than_queues)
{
    static char text[100000] = "Action,Pointer,Size,Stream\n";
    char *end = text + strlen(text);
    for (int i = 0; i < 1100; i++)
        end += sprintf(end, "allocate,10,2000000,%x\nfree,10,2000000,%x\n", i, i + 1);
    write_file("t.csv", text);
    cr_assert_eq(FIGURE(replay_whole("t.csv", "64MiB"), "streams"), 1101);
}

Test(devices, a_recorded_program_gives_its_own_figures)
{
    char *figures =
        RUN("env", "MC_LAYERS=trace", "MC_TRACE_FILE=t.csv", WORKLOAD, "1000", "300")->output;
    uint64_t allocations = strtoull(figures, &figures, 10),
             failures = strtoull(figures, &figures, 10);
    uint64_t peak = strtoull(figures, NULL, 10);
    cr_assert(allocations && failures);
    const outcome *result = replay_whole("t.csv", NULL);
    cr_assert_str_empty(result->errors);
    cr_assert_eq(FIGURE(result, "allocations"), allocations);
    cr_assert_eq(FIGURE(result, "failures"), failures);
    cr_assert_eq(FIGURE(result, "peak_live_bytes"), peak);
    cr_assert_eq(FIGURE(result, "at_end.live_blocks"), 0);
}

Test(devices, public_traces)
{
    for (const public_trace *each = public_traces; each->name; each++) {
        const char *path = public_path(each);
        const outcome *result = replay_whole(path, NULL);
        cr_assert_eq(FIGURE(result, "allocations"), each->allocations);
        cr_assert_eq(FIGURE(result, "peak_served_bytes"), each->peak_live_bytes);
        char limit[24];
        sprintf(limit, "%" PRIu64, each->peak_live_bytes + each->peak_live_bytes / 20 + (32 << 20));
        result = replay_whole(path, limit);
        cr_assert_eq(FIGURE(result, "peak_live_bytes"), each->peak_live_bytes);
        cr_assert_leq(FIGURE(result, "peak_reserved_bytes"), FIGURE(result, "limit_bytes"));
    }
}

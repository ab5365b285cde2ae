/* mc-replay's options, reports and exit statuses. */
#include <stdlib.h>

#include "support.h"

static const char events[] = TRACES "/events.csv", lifetimes[] = TRACES "/lifetimes.csv";

TestSuite(command, .init = enter_scratch, .fini = close_scratch);

Test(command, the_text_says_what_held_the_memory)
{
    const outcome *result = REPLAY("--top", "2", events);
    cr_assert_eq(result->status, 0);
    cr_assert_str_empty(result->errors);
    CONTAINS(result->output, "Peak live      7.679 MiB (8,052,000 bytes)\n");
    CONTAINS(result->output,
             "Live at the peak (line 8, at 00:00:00.000003): 7.679 MiB in 5 blocks");
    CONTAINS(result->output, "4.768 MiB  0x7f0000800000 from line 8");
    CONTAINS(result->output, "50.78 KiB     1%          3  2 other sizes\n");
    CONTAINS(result->output, "The request was for 93.13 GiB (99,999,999,999 bytes)");
    CONTAINS(result->output, "0x7f0000400000 from line 4, at 23:59:59.999993, never freed");
}

Test(command, so_does_the_json)
{
    const outcome *result = REPLAY("--json", events);
    cr_assert_eq(FIGURE(result, "at_peak.live_bytes"), EVENTS_PEAK);
    cr_assert_str_eq(TEXT(result, "at_peak.largest.1.name"), "0x7f0000000000");
    cr_assert_eq(FIGURE(result, "at_peak.largest.1.freed_line"), 9);
    cr_assert(cJSON_IsNull(member(result, "at_peak.largest.2.line")));
    cr_assert_eq(FIGURE(result, "at_peak.sizes.3.blocks"), 2);
    cr_assert_eq(FIGURE(result, "at_peak.sizes.3.bytes"), 2000);
    cr_assert_eq(FIGURE(result, "at_first_failure.line"), 6);
    cr_assert_eq(FIGURE(result, "at_first_failure.live_bytes"), 3052000);
    cr_assert(cJSON_IsNull(member(result, "at_first_refusal")));
    cr_assert_eq(FIGURE(result, "at_end.live_bytes"), 2020);
}

Test(command, figures_are_exact_to_64_bits)
{
    write_file("t.csv", LIFETIMES_HEADER "a,0,1,18446744073709551613\n");
    const outcome *result = REPLAY("--json", "--svg", "t.svg", "t.csv");
    cr_assert_eq(result->status, 1, "%s", result->errors);
    CONTAINS(result->output, "\"peak_live_bytes\":\t18446744073709551613,");
}

Test(command, limits_have_units)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } limits[] = {{"0", 0},
                  {"4096", 4096},
                  {"2K", 2048},
                  {"8 MB", 8000000},
                  {"1.5GiB", 3UL << 29},
                  {"1t", 1UL << 40},
                  {"0.1kB", 100},
                  {"200%", 2UL * LIFETIMES_PEAK}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const outcome *result = REPLAY("-j", "--limit", limits[i].text, lifetimes);
        cr_assert_eq(FIGURE(result, "limit_bytes"), limits[i].bytes, "%s", limits[i].text);
    }
    static const char *const wrong[] = {"", "-1", "1.5", "1,5G", "0x10", "nan", "8Gx", "99999P"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_assert_eq(REPLAY("--limit", wrong[i], lifetimes)->status, 2, "%s", wrong[i]);
}

Test(command, statuses_tell_the_causes_apart)
{
    CONTAINS(REPLAY("--help")->output, "Usage: mc-replay");
    CONTAINS(REPLAY("--version")->output, "mc-replay (mc-runtime) ");
    cr_assert_eq(RUN(MC_REPLAY)->status, 2);
    cr_assert_eq(REPLAY("--top", "-1", events)->status, 2);
    cr_assert_eq(REPLAY("missing.csv")->status, 3);
    cr_assert_eq(REPLAY(".")->status, 3);
    cr_assert_eq(REPLAY("--device", "native_cpu:gpu", events)->status, 4);
    cr_assert_eq(REPLAY("--svg", "/dev/full", events)->status, 4);
    cr_assert_eq(RUN("sh", "-c", "\"$0\" \"$1\" >/dev/full", MC_REPLAY, events)->status, 4);

    write_file("t.csv", LIFETIMES_HEADER "a,0,1,\033[2J\n");
    const outcome *result = REPLAY("--json", "t.csv");
    cr_assert_eq(result->status, 3);
    cr_assert_str_empty(result->output);
    CONTAINS(result->errors, "mc-replay: t.csv: line 2: Size \"\\x1b[2J\"");
}

Test(command, a_cut_trace_from_a_pipe)
{
    const outcome *result = RUN("sh", "-c", "head -c -20 \"$1\" | \"$0\" -j -", MC_REPLAY, events);
    cr_assert_eq(result->status, 0);
    cr_assert_eq(FIGURE(result, "peak_live_bytes"), EVENTS_PEAK);
    cr_assert(cJSON_IsTrue(member(result, "cut_off")));
    CONTAINS(TEXT(result, "notes.0"), "line 12: the trace is cut off");
    CONTAINS(result->errors, "line 12: the trace is cut off");
}

Test(command, the_trace_is_never_written_over)
{
    const char *text = LIFETIMES_HEADER "a,0,1,1\n";
    write_file("t.csv", text);
    cr_assert_eq(REPLAY("--svg", "./t.csv", "t.csv")->status, 2);
    cr_assert_eq(RUN("env", "MC_LAYERS=trace", "MC_TRACE_FILE=t.csv", MC_REPLAY, "t.csv")->status,
                 0);
    cr_assert_str_eq(file_text("t.csv"), text);
}

/* The pause in the input, not the machine's pace, makes the run long enough for progress. */
Test(command, progress_shows_on_a_terminal_only)
{
    setenv("SLOW", "(echo id,lower,upper,size; yes '' | head -c 300000; sleep 0.6) | \"$REPLAY\" -",
           1);
    setenv("REPLAY", MC_REPLAY, 1);
    setenv("SHELL", "/bin/sh", 1);
    CONTAINS(RUN("sh", "-c", "script -qec \"$SLOW\" /dev/null </dev/null")->output, "\rReading: ");
    cr_assert_str_empty(RUN("sh", "-c", "eval \"$SLOW\"")->errors);
}

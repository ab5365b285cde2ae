/* What the two formats mean, and what the reader says to files that are wrong or cut off. */
#include <stdlib.h>

#include "support.h"

Test(reader, an_event_log)
{
    const trace *log = read_text(file_text(TRACES "/events.csv"));
    cr_assert_eq(log->peak_live_bytes, EVENTS_PEAK);
    cr_assert_eq(log->events[log->peak_event].line, 8);
    cr_assert_eq(log->allocation_count, 5);
    cr_assert_eq(log->inherited_count, 1);
    cr_assert_eq(log->empty_count, 1);
    cr_assert_eq(log->failure_count, 1);
    cr_assert_eq(log->stream_count, 2);
    cr_assert_eq(log->blocks[log->events[0].block].size, 50000);
    cr_assert_eq(log->note_count, 0, "%s", log->notes[0]);
}

Test(reader, lifetimes_free_first_at_one_instant)
{
    const trace *spans = read_text(file_text(TRACES "/lifetimes.csv"));
    cr_assert_eq(spans->peak_live_bytes, LIFETIMES_PEAK);
    cr_assert_eq(spans->allocation_count, 4);
    cr_assert_eq(spans->empty_count, 1);
    cr_assert_eq(spans->events[spans->event_count - 1].instant, 4294967296);
}

/* Recorded by MC_LAYERS=trace from "replay_workload 4 210". Never write that file again. */
Test(reader, a_trace_of_the_first_version)
{
    const trace *log = read_text(file_text(TRACES "/written-by-0.1.csv"));
    cr_assert_eq(log->allocation_count, 19);
    cr_assert_eq(log->failure_count, 1);
    cr_assert_eq(log->peak_live_bytes, 213346384);
    cr_assert_eq(log->note_count, 0);
}

Test(reader, a_free_takes_the_size_of_its_allocation)
{
    const char *text = "Action,Pointer,Size\nallocate,a0,100\nfree,0xA0,256\n"
                       "allocate,a0,90\nfree,a0,0\nallocate,b0,70\n";
    cr_assert_eq(read_text(text)->peak_live_bytes, 100);
}

Test(reader, errors_name_the_line_the_value_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"Thread,Time,Action,Poin", "line 1: the file ends before a header is whole"},
        {"a,b\n1,2\n", "line 1: there is no header"},
        {"title\nid,lower,size\n", "line 2: the header has no column upper"},
        {"size,lower,upper,SIZE\n", "line 1: two columns are named Size"},
        {LIFETIMES_HEADER "\n1,2,3\n", "line 3: the row ends before its Size"},
        {LIFETIMES_HEADER "1,2,3,1,024\n", "line 2: the row has 5 cells, but the header has 4"},
        {LIFETIMES_HEADER "1,2,3,\n", "line 2: Size is empty"},
        {LIFETIMES_HEADER "1,2,3,-4\n", "line 2: Size \"-4\" is not a whole number"},
        {LIFETIMES_HEADER "1,2,3,4.5\n", "line 2: Size \"4.5\" is not a whole number"},
        {LIFETIMES_HEADER "1,2,3,1.25E+01\n", "line 2: Size \"1.25E+01\" is not a whole number"},
        {LIFETIMES_HEADER "1,2,3,1.024\n", "line 2: Size \"1.024\" may be a fraction"},
        {"lower;upper;size\n1;2;128.000\n1;2;4096.000\n", "line 3: Size \"4096.000\" leaves open"},
        {LIFETIMES_HEADER "1,2,3,1.23E+09\n", "line 2: Size \"1.23E+09\" has lost digits"},
        {LIFETIMES_HEADER "1,2,3,18446744073709551616\n", "is too large"},
        {LIFETIMES_HEADER "1,2,3,18446744073709551615\n2,2,3,1\n", "line 3: the live blocks add"},
        {LIFETIMES_HEADER "\"a\nb\",0,1,1\n1,3,2,4\n", "line 4: upper \"2\" is less than lower"},
        {LIFETIMES_HEADER "\"a,0,1,1\nb,0,1,1\n", "line 2: a quote is left open"},
        {LIFETIMES_HEADER "\"a,0,1,1\n\"b,0,1,1\n", "line 2: a quote is left open"},
        {LOG_HEADER "1,,alloc,0x10,1,0\n", "line 2: Action \"alloc\" is none of"},
        {LOG_HEADER "1,,free,7.04E+11,1,0\n", "line 2: Pointer \"7.04E+11\" has lost digits"},
        {LOG_HEADER "1,,free,0x10,1,main\n", "line 2: Stream \"main\" is not a hexadecimal"},
        {LOG_HEADER "1,,free,0x10000000000000000,1,0\n", "is too large"},
        {LOG_HEADER "1,,allocate,(nil),1,0\n", "line 2: Pointer \"(nil)\" is null"},
        {LOG_HEADER "1,,allocate,0x10,1,0\n1,,allocate,0x10,1,0\n",
         "line 3: Pointer \"0x10\" is live already, since line 2"},
        {LOG_HEADER "1,,free,0x10,1,0\n1,,free,0x10,1,0\n",
         "line 3: Pointer \"0x10\" is free already, since line 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *message = refusal_of(cases[i][0]);
        CONTAINS(message, cases[i][1]);
    }
}

Test(reader, zero_bytes_are_a_cut_only_at_the_end)
{
    static char bytes[200000] = LIFETIMES_HEADER "a,0,1,7\nb,0,1,4";
    const trace *spans = read_bytes(bytes, sizeof bytes);
    cr_assert(spans && spans->cut_off && spans->peak_live_bytes == 7);
    bytes[sizeof bytes - 1] = '\n';
    cr_assert_null(read_bytes(bytes, sizeof bytes));
    CONTAINS(refusal_of(NULL), "line 3: there is a zero byte");
    cr_assert_null(read_bytes("PK\3\4\0\0", 6));
    CONTAINS(refusal_of(NULL), "save a workbook as CSV");
}

Test(reader, an_endless_row_is_refused)
{
    static char text[2 << 20] = LIFETIMES_HEADER;
    memset(text + strlen(text), '1', sizeof text - sizeof LIFETIMES_HEADER);
    CONTAINS(refusal_of(text), "line 2: the row is longer than 1 MiB");
}

/* Only a log's last stream can show that its line is whole without a line end. */
static void cut_at_every_byte(const char *path)
{
    const char *text = file_text(path);
    size_t size = strlen(text);
    for (size_t start = strcspn(text, "\n") + 1, end; start < size; start = end + 1) {
        end = start + strcspn(text + start, "\n");
        trace before = *read_bytes(text, start), after = *read_bytes(text, end + 1);
        for (size_t length = start + 1; length <= end; length++) {
            const trace *cut = read_bytes(text, length);
            cr_assert(cut, "%s", refusal_of(NULL));
            /* Before any other stream, a 0 may be the default one. It counts, with a note. */
            bool in_doubt = cut->note_count && strstr(cut->notes[0], "Stream is taken as 0,");
            cr_assert(cut->cut_off || in_doubt || (length == end && cut->format == TRACE_EVENT_LOG),
                      "at %zu", length);
            const trace *expected = cut->cut_off ? &before : &after;
            cr_assert_eq(cut->event_count, expected->event_count, "at %zu", length);
            cr_assert_eq(cut->peak_live_bytes, expected->peak_live_bytes, "at %zu", length);
            if (cut->cut_off) CONTAINS(cut->notes[cut->note_count - 1], "the trace is cut off");
        }
    }
}

Test(reader, a_trace_cut_at_any_byte_is_read_to_its_last_whole_line_and_says_so)
{
    cut_at_every_byte(TRACES "/written-by-0.1.csv");
    cut_at_every_byte(TRACES "/events.csv");
    cut_at_every_byte(TRACES "/lifetimes.csv");
    cr_assert(read_text("Thread,Time,Action,Pointer,Size,Str")->cut_off);
}

Test(reader, a_last_number_without_a_line_end_counts_only_after_a_spreadsheet)
{
    const trace *spans = read_text(LIFETIMES_HEADER "a,0,1,7\nb,0,1,40");
    cr_assert(spans->peak_live_bytes == 7 && spans->cut_off);
    CONTAINS(spans->notes[0], "line 3: the last line has no line end, so its Size may lack");
    static const char *const saved[] = {"lower,upper,size\r\n0,1,7\r\n0,1,40",
                                        "lower;upper;size\n0;1;7\n0;1;40",
                                        "\uFEFFlower,upper,size\n0,1,7\n0,1,40"};
    for (size_t i = 0; i < sizeof saved / sizeof *saved; i++) {
        spans = read_text(saved[i]);
        cr_assert(spans->peak_live_bytes == 47 && !spans->cut_off);
        CONTAINS(spans->notes[0], "line 3: the last line has no line end. Its Size is taken as 40");
    }
    spans = read_text(LIFETIMES_HEADER "a,0,1,7\nb,0,1,\"40\"");
    cr_assert(spans->peak_live_bytes == 47 && !spans->note_count);
    spans = read_text(LIFETIMES_HEADER "a,0,1,7\nb,0,1,\"40");
    cr_assert(spans->peak_live_bytes == 7 && spans->cut_off);
}

Test(reader, sorted_rows_get_a_note)
{
    const trace *log = read_text(LOG_HEADER "1,10:00:00.5,allocate,0x10,1,0\n"
                                            "1,10:00:00.25,allocate,0x20,2,0\n");
    CONTAINS(log->notes[0], "line 3: the time goes back");
}

/* Files as spreadsheets save them read like the originals. */
#include <iconv.h>
#include <stdlib.h>

#include "support.h"

typedef struct {
    const char *title, *delimiter, *quote, *line_end, *encoding;
} style;

/* Reverses the columns, adds one, changes the header's case, and puts empty rows between rows. */
static void write_row(FILE *file, char *row, bool is_header, const style *how)
{
    for (char *letter = row; is_header && *letter; letter++)
        if (*letter != ',') *letter ^= 0x20;
    for (char *comma = row; comma; *(comma ? comma : row) = '\0') {
        comma = strrchr(row, ',');
        fprintf(file, "%s%s%s%s", how->quote, comma ? comma + 1 : row, how->quote, how->delimiter);
    }
    fprintf(file, "\"né, \"\"so\"\"\"%s%s%s", how->line_end, how->delimiter, how->line_end);
}

static const trace *read_saved(const char *original, const style *how)
{
    char *text, *rows = strdup(original), *rest = rows;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fputs(how->title, file);
    for (char *row; (row = strsep(&rest, "\n")) && *row;)
        write_row(file, row, row == rows, how);
    fclose(file);

    size_t room = 2 * size + 2;
    char *bytes = malloc(room), *from = text, *to = bytes;
    iconv_t converter = iconv_open(how->encoding, "UTF-8");
    cr_assert_eq(iconv(converter, &from, &size, &to, &room), 0);
    iconv_close(converter);
    const trace *saved = read_bytes(bytes, (size_t)(to - bytes));
    free(bytes);
    free(text);
    free(rows);
    return saved;
}

static void check_styles(const char *original)
{
    static const style styles[] = {
        {"", ",", "", "\n", "UTF-8"},
        {"\xEF\xBB\xBF", ",", "\"", "\r\n", "UTF-8"},
        {"sep=;\r\nThe \"size, by run;;\r\n\r\n", ";", "", "\r\n", "ISO-8859-1"},
        {"\xEF\xBB\xBF", "\t", "", "\r\n", "UTF-16LE"},
        {"\xEF\xBB\xBFRun 7\n", ";", "\"", "\n", "UTF-16BE"},
        {"", " , ", "", "\r", "UTF-8"},
    };
    trace clean = *read_text(original);
    for (const style *how = styles; how < styles + sizeof styles / sizeof *styles; how++) {
        const trace *saved = read_saved(original, how);
        cr_assert(saved, "style %td: %s", how - styles, refusal_of(NULL));
        cr_assert_eq(saved->peak_live_bytes, clean.peak_live_bytes);
        cr_assert_eq(saved->event_count, clean.event_count);
        cr_assert_eq(saved->stream_count, clean.stream_count);
        cr_assert_eq(saved->note_count, 0);
    }
}

Test(saved, both_formats_in_every_style)
{
    check_styles(file_text(TRACES "/events.csv"));
    check_styles(file_text(TRACES "/lifetimes.csv"));
}

Test(saved, rows_that_straddle_the_readers_chunks)
{
    static char text[200000] = LIFETIMES_HEADER;
    char *end = text + strlen(text);
    for (int i = 1; i <= 5000; i++)
        end += sprintf(end, "%d,%d,%d,%d\n", i, i, 10000 + i, i);
    cr_assert_eq(read_text(text)->peak_live_bytes, 5000 * 5001 / 2);
    check_styles(text);
}

Test(saved, formatted_numbers)
{
    static const char *const texts[] = {
        "lower,upper,size\n0,1,\"1,048,576\"\n0,1,\"1,024\"\n",
        "lower,upper,size\n0.0,1.0,\"1,048,576.00\"\n0,1,1024.0\n",
        "lower,upper,size\n0.0E+00,1,1.048576E+06\n0,1,1.02400e3\n",
        "id,lower,upper,size\na,0,1,1048576\ntotal,0,1,1024\nTotal,0,2,1049600\n",
        "lower;upper;size\n0;1;1.024\n0,00;1;1.048.576,00\n",
        "lower;upper;size\n0;1;1,048,576\n0;1;1,024\n",
        "lower;upper;size\n0;1;1 048 576\n0;1;1'024\n",
        "lower\tupper\tsize\n0\t1\t1\u202F048\u202F576\n0\t1\t1\u00A0024\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        cr_assert_eq(read_text(texts[i])->peak_live_bytes, 1048576 + 1024, "%s", texts[i]);
}

Test(saved, mangled_times_comments_and_a_second_header)
{
    const char *text = LOG_HEADER "7.00E+03,21:20.0,Allocate,0X10,5,0.00\n# resumed\n" LOG_HEADER
                                  "7001,2:21:19 PM,ALLOCATE,0x20,6,0\n";
    cr_assert_eq(read_text(text)->peak_live_bytes, 11);
}

Test(saved, public_traces)
{
    for (const public_trace *each = public_traces; each->name; each++)
        check_styles(file_text(public_path(each)));
}

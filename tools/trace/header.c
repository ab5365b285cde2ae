/* The header is the first line that names a format's columns, under any of the usual delimiters.
 * Whatever stands above it, such as a title or "sep=;", is passed over. */
#include <string.h>

#include "reader.h"

const char *const column_names[COLUMN_COUNT] = {"",       "Thread", "Time",  "Action", "Pointer",
                                                "Stream", "id",     "lower", "upper",  "Size"};

enum { NEEDED = 3 };

static const struct {
    column needed[NEEDED];
    column first, last; /* its own columns, beside the size */
} formats[] = {
    [TRACE_EVENT_LOG] = {{COLUMN_ACTION, COLUMN_POINTER, COLUMN_SIZE},
                         COLUMN_THREAD,
                         COLUMN_STREAM},
    [TRACE_LIFETIMES] = {{COLUMN_LOWER, COLUMN_UPPER, COLUMN_SIZE}, COLUMN_ID, COLUMN_UPPER},
};

/* The line that came closest to a header. */
typedef struct {
    uint32_t line;
    column lacking;
} near_miss;

static void name_column(void *cell, size_t length, void *data)
{
    table_header *header = data;
    column named = COLUMN_OTHER;
    for (column each = COLUMN_OTHER + 1; each < COLUMN_COUNT; each++)
        if (length == strlen(column_names[each]) && !strncasecmp(cell, column_names[each], length))
            named = each;
    if (header->width < MAX_COLUMNS) header->columns[header->width] = (uint8_t)named;
    header->width++;
    header->has[named] = true;
}

static bool split(reader *in, size_t length, char delimiter)
{
    table_header *header = &in->header;
    header->delimiter = delimiter;
    header->width = 0;
    memset(header->has, 0, sizeof header->has);
    struct csv_parser parser;
    header_start_parser(header, &parser, 0);
    bool whole = csv_parse(&parser, in->source.next, length, name_column, NULL, header) == length;
    csv_fini(&parser, name_column, NULL, header);
    csv_free(&parser);
    return whole || reader_fail_memory(in);
}

static bool names_a_format(reader *in, near_miss *miss)
{
    for (trace_format format = TRACE_EVENT_LOG; format <= TRACE_LIFETIMES; format++) {
        int found = 0;
        column lacking = COLUMN_OTHER;
        for (const column *each = formats[format].needed; each < formats[format].needed + NEEDED;
             each++) {
            found += in->header.has[*each];
            if (!in->header.has[*each]) lacking = *each;
        }
        in->out->format = format;
        if (found == NEEDED) return true;
        if (found == NEEDED - 1 && !miss->line) *miss = (near_miss){in->line, lacking};
    }
    return false;
}

/* The other format's names are extra columns like any other. */
static bool keep_own_columns(reader *in)
{
    table_header *header = &in->header;
    if (header->width > MAX_COLUMNS)
        return reader_fail(in, "the header has more than %d columns", MAX_COLUMNS);
    memset(header->has, 0, sizeof header->has);
    for (size_t i = 0; i < header->width; i++) {
        column each = header->columns[i];
        bool own = each >= formats[in->out->format].first && each <= formats[in->out->format].last;
        if (!own && each != COLUMN_SIZE)
            header->columns[i] = COLUMN_OTHER;
        else if (header->has[each])
            return reader_fail(in, "two columns are named %s", column_names[each]);
        else
            header->has[each] = true;
    }
    return true;
}

static bool fail_without_header(reader *in, near_miss miss, const char *text, size_t size)
{
    if (size && size < CHUNK_BYTES && !memchr(text, in->header.line_end, size) &&
        !memchr(text, 0, size))
        return reader_fail(in,
                           "the file ends before a header is whole: it is cut off, or no trace");
    in->line = miss.line;
    if (miss.line)
        return reader_fail(in, "the header has no column %s", column_names[miss.lacking]);
    if (!size) return reader_fail(in, "the file is empty");
    if (memchr(text, 0, size))
        return reader_fail(in, "this is not CSV text: unpack an archive, and save a workbook as "
                               "CSV in UTF-8");
    in->line = 1;
    return reader_fail(in, "there is no header here or below: it is either "
                           "Thread,Time,Action,Pointer,Size,Stream or id,lower,upper,size");
}

static int is_padding(unsigned char byte)
{
    return byte == ' ';
}

void header_start_parser(const table_header *header, struct csv_parser *parser, int options)
{
    csv_init(parser, (unsigned char)options);
    csv_set_delim(parser, (unsigned char)header->delimiter);
    csv_set_blk_size(parser, 4096);
    if (header->delimiter == '\t') csv_set_space_func(parser, is_padding);
}

bool header_find(reader *in)
{
    text_source *source = &in->source;
    const char *text = source->next;
    size_t size = (size_t)(source->end - text);
    in->header.line_end = memchr(text, '\r', size) && !memchr(text, '\n', size) ? '\r' : '\n';

    near_miss miss = {0};
    for (size_t length; source->next < source->end; source->next += length) {
        length = source_line_length(in);
        in->line++;
        bool unfinished = source->next[length - 1] != in->header.line_end && !feof(source->file);
        for (const char *delimiter = ",;\t|"; *delimiter && !unfinished; delimiter++) {
            if (!split(in, length, *delimiter)) return false;
            if (!names_a_format(in, &miss)) continue;
            if (*delimiter != ',' || memchr(source->next, '\r', length))
                in->was_saved_by_hand = true;
            source->next += length;
            in->out->cut_off = source->next[-1] != in->header.line_end && !in->was_saved_by_hand;
            return keep_own_columns(in);
        }
    }
    return fail_without_header(in, miss, text, size);
}

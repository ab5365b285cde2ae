/* libcsv is fed a line at a time, so that each row knows its line. It is strict, because a stray
 * quote would otherwise swallow rows without a word. */
#include <string.h>

#include "reader.h"

enum { MAX_ROW_BYTES = 1 << 20 };

typedef struct {
    reader *in;
    struct csv_parser parser;
    uint32_t line;    /* being fed; the reader's is where the row began */
    size_t row_bytes; /* fed since then */
    char last_byte;
    size_t width; /* the row's cells so far */
    size_t used;  /* up to the last that is not empty */
    bool is_comment;
    bool failed;
} splitter;

/* A longer cell ends in dots, which no number has. */
static void copy_cell(char cell[CELL_BYTES], const char *text, size_t length)
{
    size_t kept = length < CELL_BYTES ? length : CELL_BYTES - sizeof "...";
    if (kept) memcpy(cell, text, kept);
    cell[kept] = '\0';
    if (kept < length) memcpy(cell + kept, "...", sizeof "...");
}

static void take_cell(void *cell, size_t length, void *data)
{
    splitter *self = data;
    const table_header *header = &self->in->header;
    const char *text = cell;
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    if (self->width < header->width && header->columns[self->width] != COLUMN_OTHER)
        copy_cell(self->in->cells[header->columns[self->width]], text, length);
    if (!self->width) self->is_comment = length && *text == '#';
    self->width++;
    if (length) self->used = self->width;
}

/* Spreadsheets may leave out a row's last cells if they are empty. */
static column first_missing(const splitter *self)
{
    const table_header *header = &self->in->header;
    for (size_t i = self->width; i < header->width; i++)
        if (header->columns[i] != COLUMN_OTHER) return header->columns[i];
    return COLUMN_OTHER;
}

static bool add_row(splitter *self)
{
    reader *in = self->in;
    if (!self->used || (self->is_comment && self->used == 1)) return true;
    if (self->used > in->header.width)
        return reader_fail(in, "the row has %zu cells, but the header has %zu", self->used,
                           in->header.width);
    column missing = first_missing(self);
    if (missing != COLUMN_OTHER)
        return reader_fail(in, "the row ends before its %s", column_names[missing]);
    bool repeats_header = strcasecmp(in->cells[COLUMN_SIZE], column_names[COLUMN_SIZE]) == 0;
    if (repeats_header) return true;
    return in->out->format == TRACE_EVENT_LOG ? event_log_add_row(in) : lifetimes_add_row(in);
}

static void take_row(int terminator, void *data)
{
    (void)terminator;
    splitter *self = data;
    self->failed = self->failed || !add_row(self);
    self->width = self->used = self->row_bytes = 0;
}

static bool feed(splitter *self, const char *text, size_t length)
{
    reader *in = self->in;
    if (!length) return true;
    self->row_bytes += length;
    if (self->line > TRACE_MAX_LINES)
        return reader_fail(in, "a trace may have %u lines at most", TRACE_MAX_LINES);
    if (self->row_bytes > MAX_ROW_BYTES)
        return reader_fail(in, "the row is longer than 1 MiB; is a quote left open?");
    size_t parsed = csv_parse(&self->parser, text, length, take_cell, take_row, self);
    if (self->failed) return false;
    if (parsed < length)
        return csv_error(&self->parser) == CSV_EPARSE
                   ? reader_fail(in, "a quote is left open, or stands in the middle of a cell")
                   : reader_fail_memory(in);
    self->last_byte = text[length - 1];
    self->line += self->last_byte == in->header.line_end;
    if (!self->row_bytes) in->line = self->line;
    return true;
}

static bool feed_all(splitter *self)
{
    reader *in = self->in;
    text_source *source = &in->source;
    do {
        const char *zero = memchr(source->next, 0, (size_t)(source->end - source->next));
        while (source->next < (zero ? zero : source->end)) {
            size_t length = source_line_length(in);
            if (zero && source->next + length > zero) length = (size_t)(zero - source->next);
            if (!feed(self, source->next, length)) return false;
            source->next += length;
        }
        if (zero) {
            in->out->cut_off = true;
            return source_skip_zeros(in);
        }
        if (!source_advance(in)) return false;
    } while (source->next < source->end);
    return true;
}

static bool decides_figures(column which)
{
    return which == COLUMN_SIZE || which == COLUMN_POINTER || which == COLUMN_LOWER ||
           which == COLUMN_UPPER;
}

/* Some spreadsheets end a whole last row without a line end. A crash leaves a row that lacks cells
 * or a closing quote, or whose last cell is no value. Where that cell is a number, the row cannot
 * tell the two apart, so it counts only in a file that a spreadsheet has saved. */
static bool take_unended_row(splitter *self)
{
    reader *in = self->in;
    trace *out = in->out;
    bool closed = csv_fini(&self->parser, take_cell, NULL, self) == 0;
    if (!closed && in->line < self->line) return reader_fail(in, "a quote is left open");
    if (closed && (!self->used || (self->is_comment && self->used == 1))) return true;
    if (!closed || first_missing(self) != COLUMN_OTHER) out->cut_off = true;
    if (out->cut_off) return true;

    if (self->last_byte != '"' && self->width <= in->header.width)
        in->open_ended = in->header.columns[self->width - 1];
    column last = in->open_ended;
    if (decides_figures(last) && !in->was_saved_by_hand) {
        reader_note(in,
                    "the last line has no line end, so its %s may lack digits. If it is whole, end "
                    "the line to have it count",
                    column_names[last]);
        out->cut_off = true;
        return true;
    }
    if (!add_row(self)) return out->cut_off;
    bool may_start_prefix = last == COLUMN_STREAM && strcmp(in->cells[last], "0") == 0;
    if (decides_figures(last) || (may_start_prefix && !in->was_saved_by_hand))
        reader_note(in,
                    "the last line has no line end. Its %s is taken as %s, which lacks digits "
                    "if the file was cut off there",
                    column_names[last], in->cells[last]);
    return true;
}

bool rows_read(reader *in)
{
    splitter self = {.in = in, .line = ++in->line};
    header_start_parser(&in->header, &self.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    bool whole = feed_all(&self) && take_unended_row(&self);
    csv_free(&self.parser);
    if (whole && in->out->cut_off)
        reader_note(in, "the trace is cut off here, and is read up to its last whole line");
    return whole;
}

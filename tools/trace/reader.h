/* What the reader's stages share: source.c gives text, header.c finds the columns, rows.c splits
 * the rest into cells, cells.c reads numbers, and event_log.c or lifetimes.c makes events. Every
 * function that gives false has set the trace's error. */
#ifndef MC_TRACE_READER_H
#define MC_TRACE_READER_H

#include <csv.h>
#include <iconv.h>

#include "map.h"
#include "trace.h"

typedef enum {
    COLUMN_OTHER,
    COLUMN_THREAD,
    COLUMN_TIME,
    COLUMN_ACTION,
    COLUMN_POINTER,
    COLUMN_STREAM,
    COLUMN_ID,
    COLUMN_LOWER,
    COLUMN_UPPER,
    COLUMN_SIZE,
    COLUMN_COUNT
} column;

extern const char *const column_names[COLUMN_COUNT];

enum { CHUNK_BYTES = 64 * 1024, CELL_BYTES = 128, MAX_COLUMNS = 16384 };

typedef struct {
    FILE *file;
    trace_progress *progress;
    uint64_t bytes_read;
    iconv_t from_utf16; /* NULL for any other file */
    size_t undecoded;   /* bytes at the start of `raw` that wait for the rest of their character */
    char raw[CHUNK_BYTES], decoded[2 * CHUNK_BYTES];
    const char *next, *end; /* the text that is not used yet */
} text_source;

typedef struct {
    char delimiter, line_end;
    size_t width;
    uint8_t columns[MAX_COLUMNS];
    bool has[COLUMN_COUNT];
} table_header;

typedef struct {
    trace *out;
    text_source source;
    table_header header;

    uint32_t line; /* where the row starts */
    char cells[COLUMN_COUNT][CELL_BYTES];
    bool was_saved_by_hand;   /* it has a byte-order mark, a CR or no commas, unlike a log */
    bool streams_have_prefix; /* 0x, in the latest row */
    column open_ended; /* the cell that the file ends in, unquoted: it may have been longer */
    char group_mark, decimal_mark; /* as the numbers so far have used them, or 0 */

    size_t event_capacity, block_capacity, id_bytes, id_capacity;
    uint64_t size_sum;            /* of the lifetimes so far */
    number_map blocks_by_pointer; /* the latest block there, also after its free */
    number_map streams;
    char last_thread[CELL_BYTES];
    uint64_t last_instant;
    bool out_of_order;
} reader;

__attribute__((format(printf, 2, 3))) bool reader_fail(reader *in, const char *format, ...);
__attribute__((format(printf, 2, 3))) void reader_note(reader *in, const char *format, ...);
bool reader_fail_memory(reader *in);

/* Gives an array with room for `count` items, or NULL and leaves `items` as it is. */
void *reader_grow(reader *in, void *items, size_t item_size, size_t count, size_t *capacity);
bool reader_add_block(reader *in, uint64_t size, uint64_t name);
bool reader_add_event(reader *in, trace_event event);

/* Replaces the text by the next chunk's, which is empty at the end. */
bool source_advance(reader *in);
/* After a zero byte: fails unless nothing but zeros follows, as a crash can leave a file. */
bool source_skip_zeros(reader *in);
void source_close(text_source *source);
/* Of the text up to and including the next line end, or of all if there is none. */
size_t source_line_length(const reader *in);

/* Uses up the text to the end of the header's line. */
bool header_find(reader *in);
void header_start_parser(const table_header *header, struct csv_parser *parser, int options);

bool rows_read(reader *in);

/* Refuses a cell for the given cause. If the file ends in that cell, sets `cut_off` too. */
bool cell_refuse(reader *in, column which, const char *cause);
bool cell_decimal(reader *in, column which, uint64_t *value);
bool cell_hexadecimal(reader *in, column which, uint64_t *value);
uint64_t cell_time_of_day(const reader *in); /* or TRACE_NO_INSTANT */

/* A row changes nothing before all its cells are accepted. The other two order the events. */
bool event_log_add_row(reader *in);
bool event_log_finish(reader *in);
bool lifetimes_add_row(reader *in);
bool lifetimes_finish(reader *in);

#endif

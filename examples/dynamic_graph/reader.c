#include "reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "check.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct reader {
    const char *name;
    FILE *file;
    char *buffer;
    size_t buffer_size;
    char *unread; /* the rest of the buffer, where lines end with a lone carriage return */
    uint64_t line;

    bool past_first_row;
    size_t columns[2];    /* of the two ends */
    char separator;       /* 0 while each row may choose its own */
    bool tabs_part_cells; /* under a header of three cells or more, two tabs hold an empty one */

    bool is_matrix; /* a Matrix Market file, whose first row gives its size */
    uint64_t declared_edges, edges;
};

typedef struct {
    const char *text;
    size_t length;
} field;

__attribute__((format(printf, 2, 3))) static _Noreturn void refuse(const reader *input,
                                                                   const char *format, ...)
{
    char cause[256];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    for (char *c = cause; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = '?'; /* a file must not steer the terminal */
    errx(EXIT_FAILURE, "%s:%" PRIu64 ": %s", input->name, input->line, cause);
}

/* Lines */

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void refuse_other_formats(const reader *input, const char *start)
{
    static const char *const packers[][2] = {{"\x1F\x8B", "gzip"},
                                             {"BZh", "bzip2"},
                                             {"\xFD\x37zXZ", "xz"},
                                             {"\x28\xB5\x2F\xFD", "zstd"},
                                             {"PK\3\4", "zip"}};
    for (size_t i = 0; i < sizeof packers / sizeof *packers; i++)
        if (starts_with(start, packers[i][0]))
            refuse(input, "the file is compressed with %s; unpack it, or pipe it in unpacked",
                   packers[i][1]);
    if (starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF"))
        refuse(input, "the file is UTF-16 text; save it as UTF-8");
}

/* NULL at the end of the input. */
static const char *read_line(reader *input)
{
    if (!input->unread || !*input->unread) {
        ssize_t length = getline(&input->buffer, &input->buffer_size, input->file);
        if (length < 0 && !feof(input->file)) err(EXIT_FAILURE, "%s", input->name);
        if (length < 0) return NULL;
        input->unread = input->buffer;
        input->line++;
        if (input->line == 1) refuse_other_formats(input, input->buffer);
        if (strlen(input->buffer) != (size_t)length)
            refuse(input, "a zero byte: the file is binary or UTF-16, and must be UTF-8 text");
    } else {
        input->line++;
    }
    char *line = input->unread, *end = line + strcspn(line, "\r\n");
    input->unread = end + (*end != '\0');
    if (*end == '\r' && input->unread[strspn(input->unread, "\r")] == '\n') input->unread = NULL;
    *end = '\0';
    return starts_with(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line;
}

/* Fields. The separator ' ' stands for any run of spaces and tabs. */

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *text, char separator)
{
    while (is_blank(*text) && (*text != separator || separator == ' '))
        text++;
    return text;
}

static bool is_comment(char c)
{
    return c == '#' || c == '%';
}

/* A spreadsheet saves a failed formula as #N/A, #REF! or the like. Such a row is a damaged edge. */
static bool is_comment_line(const char *line)
{
    static const char *const errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                         "#NAME?", "#NUM!", "#NULL!",  "#SPILL!"};
    line = skip_blanks(line, ' ');
    for (size_t i = 0; *line == '#' && i < sizeof errors / sizeof *errors; i++)
        if (starts_with(line, errors[i])) return false;
    return is_comment(*line);
}

/* What follows the first field separates the others too. So the digit groups in "1,000;2,000" are
 * refused, where taking any separator would read an edge from 1 to 0. */
static char separator_of(const char *row)
{
    row = skip_blanks(row, ' ');
    while (*row && !is_blank(*row) && *row != ',' && *row != ';')
        row++;
    row = skip_blanks(row, ' ');
    if (*row == ',' || *row == ';') return *row;
    return ' ';
}

/* Gives the next field without its quotes, and moves past it. Past the last, fields are empty. */
static field next_field(const char **row, char separator)
{
    const char *start = skip_blanks(*row, separator), *at = start, *end = start;
    for (bool quoted = false; *at; at++) {
        if (*at == '"') quoted = !quoted;
        if (!quoted && (*at == separator || (separator == ' ' && *at == '\t'))) break;
        if (!quoted && at > start && is_blank(at[-1]) && is_comment(*at)) break;
        if (!is_blank(*at)) end = at + 1;
    }
    *row = at + (*at != '\0');
    if (end - start >= 2 && *start == '"' && end[-1] == '"') start++, end--;
    return (field){start, (size_t)(end - start)};
}

static uint64_t parse_number(const reader *input, field number, size_t column)
{
    if (number.length == 0)
        refuse(input, "column %zu is empty or missing; an edge needs two vertex ids", column + 1);
    if (number.length > 2 && memcmp(number.text + number.length - 2, ".0", 2) == 0)
        number.length -= 2; /* from a data frame that held the ids as floats */
    uint64_t value = 0;
    for (size_t i = 0; i < number.length; i++) {
        unsigned digit = (unsigned)(number.text[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            refuse(input,
                   "'%.*s' in column %zu is not a vertex id, a whole number from 0 to 2^64-1%s",
                   number.length < 40 ? (int)number.length : 40, number.text, column + 1,
                   input->edges ? "" : "; above the edges, all lines but one header need a #");
    }
    return value;
}

/* Rows */

static bool is_one_of(field name, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == name.length && strncasecmp(*words, name.text, name.length) == 0)
            return true;
    return false;
}

/* Where a header names both ends, they need not be the first two columns. */
static bool find_named_columns(reader *input, const char *row, char separator)
{
    static const char *const names[2][4] = {{"source", "src", "from"}, {"target", "dst", "to"}};
    size_t columns[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t column = 0; *row; column++) {
        field name = next_field(&row, separator);
        for (int end = 0; end < 2; end++)
            if (columns[end] == SIZE_MAX && is_one_of(name, names[end])) columns[end] = column;
    }
    if (columns[0] == SIZE_MAX || columns[1] == SIZE_MAX) return false;
    if (columns[0] > 1 || columns[1] > 1) input->separator = separator;
    memcpy(input->columns, columns, sizeof columns);
    return true;
}

static bool is_numeric(field text)
{
    return text.length > 0 && strchr("0123456789+-.", text.text[0]);
}

/* A row with a number in either of its first two fields is an edge, if a damaged one. */
static bool take_header(reader *input, const char *row)
{
    const char *mark = strpbrk(row, ",;\t"), *rest = row; /* names may hold spaces */
    field first = next_field(&rest, separator_of(row));
    field second = next_field(&rest, separator_of(row));
    if (is_numeric(first) || is_numeric(second)) return false;
    input->tabs_part_cells = mark && *mark == '\t' && strchr(skip_blanks(mark, ' '), '\t');
    if (find_named_columns(input, row, *(mark ? mark : " "))) return true;
    if (first.length == 0 || second.length == 0) return false;
    warnx("%s:%" PRIu64 ": taken as a header; the first two columns are the edge", input->name,
          input->line);
    return true;
}

static void take_matrix_size(reader *input, const char *row)
{
    uint64_t size[3];
    for (size_t column = 0; column < 3; column++) {
        field number = next_field(&row, ' ');
        if (number.length == 0) refuse(input, "the size line needs rows, columns and entries");
        size[column] = parse_number(input, number, column);
    }
    if (size[0] != size[1]) refuse(input, "the matrix is not square, so it is not a graph");
    input->declared_edges = size[2];
}

/* Whether the line is something other than an edge. */
static bool take_other_line(reader *input, const char *line)
{
    if (input->line == 1 && strcasestr(line, "%MatrixMarket")) {
        if (!strcasestr(line, "coordinate"))
            refuse(input, "only Matrix Market's coordinate format lists edges");
        input->is_matrix = true;
    }
    if (is_comment_line(line) || !line[strspn(line, " \t,;")]) return true;
    if (input->past_first_row) return false;
    if (starts_with(line, "sep=")) return true; /* a hint for spreadsheets */
    input->past_first_row = true;
    if (input->is_matrix) take_matrix_size(input, line);
    return input->is_matrix || take_header(input, line);
}

static void parse_edge(const reader *input, const char *row, uint64_t ends[2])
{
    char separator = input->separator;
    if (!separator && input->tabs_part_cells && strstr(row, "\t\t")) separator = '\t';
    if (!separator) separator = separator_of(row);
    for (size_t column = 0; column <= input->columns[0] || column <= input->columns[1]; column++) {
        field text = next_field(&row, separator);
        for (int end = 0; end < 2; end++)
            if (column == input->columns[end]) ends[end] = parse_number(input, text, column);
    }
}

bool read_edge(reader *input, uint64_t ends[2])
{
    for (const char *line; (line = read_line(input));) {
        if (take_other_line(input, line)) continue;
        parse_edge(input, line, ends);
        input->edges++;
        return true;
    }
    if (input->edges == 0) warnx("%s: there are no edges", input->name);
    if (input->is_matrix && input->edges != input->declared_edges)
        refuse(input, "the size line declares %" PRIu64 " entries, but the file has %" PRIu64,
               input->declared_edges, input->edges);
    return false;
}

reader *reader_open(const char *path)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    FILE *file = is_standard_input ? stdin : fopen(path, "r");
    if (!file) err(EXIT_FAILURE, "%s", path);
    reader *input = allocate_zeroed(1, sizeof *input);
    *input = (reader){.name = is_standard_input ? "stdin" : path, .file = file, .columns = {0, 1}};
    return input;
}

uint64_t reader_size(const reader *input)
{
    struct stat status;
    bool known = fstat(fileno(input->file), &status) == 0 && S_ISREG(status.st_mode);
    return known ? (uint64_t)status.st_size : UINT64_MAX;
}

void reader_close(reader *input)
{
    (void)fclose(input->file);
    free(input->buffer);
    free(input);
}

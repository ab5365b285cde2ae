#include "program/scanner/editor.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE_NAME "<source>"

typedef enum { WITHIN_LINE, OWN_LINES, RENUMBER } edit_kind;

typedef struct {
    edit_kind kind;
    const char *start;
    const char *end;
    size_t number; /* in the order of making, which settles ties */
    size_t text_start;
    size_t text_end;
    size_t next_line; /* for RENUMBER, whose text is the file's name or empty */
} edit;

/* One place in both forms of the source. */
typedef struct {
    const char *original;
    const char *text;
    size_t line;
} place;

static size_t line_end_length(const char *at)
{
    if (at[0] == '\r') return at[1] == '\n' ? 2 : 1;
    return at[0] == '\n';
}

/* Compilers allow blanks between the backslash and the line's end. */
static size_t continuation_length(const char *at)
{
    if (*at != '\\') return 0;
    size_t length = 1 + strspn(at + 1, " \t");
    size_t line_end = line_end_length(at + length);
    return line_end ? length + line_end : 0;
}

static void skip_continuations(place *here)
{
    for (size_t length; (length = continuation_length(here->original)); here->line++)
        here->original += length;
}

/* Passes one character of the text, and gives it. */
static char step(place *here)
{
    skip_continuations(here);
    here->text++;
    size_t line_end = line_end_length(here->original);
    if (!line_end) return *here->original++;
    here->original += line_end;
    here->line++;
    return '\n';
}

static void move_to(place *here, const char *text)
{
    while (here->text < text)
        step(here);
}

static place start_of(const kit_editor *editor)
{
    return (place){editor->original, editor->text, 1};
}

mc_status kit_editor_open(kit_editor *editor, const char *source)
{
    *editor = (kit_editor){.original = source + (strncmp(source, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0)};
    size_t length = strlen(editor->original);
    if (length > INT_MAX) return kit_fail(MC_ERROR_BUILD, "a source must be under 2 GiB");
    editor->text = malloc(length + 1);
    if (!editor->text) return kit_fail_host_memory();
    place here = start_of(editor);
    for (char *to = editor->text; (*to = step(&here));)
        to++;
    return MC_OK;
}

void kit_editor_close(kit_editor *editor)
{
    free(editor->text);
    free(editor->edits.bytes);
    free(editor->written.bytes);
}

static kit_buffer *begin(kit_editor *editor, edit change)
{
    change.number = editor->edits.size / sizeof change;
    change.text_start = editor->written.size;
    kit_append(&editor->edits, &change, sizeof change);
    kit_append(&editor->written, "", 0);
    return &editor->written;
}

kit_buffer *kit_replace_token(kit_editor *editor, const kit_token *token)
{
    return begin(editor, (edit){WITHIN_LINE, token->text, .end = token->text + token->length});
}

kit_buffer *kit_replace_with_lines(kit_editor *editor, const char *start, const char *end)
{
    return begin(editor, (edit){OWN_LINES, start, .end = end});
}

void kit_renumber(kit_editor *editor, const char *at, size_t next_line, const kit_token *file)
{
    kit_buffer *name = begin(editor, (edit){RENUMBER, at, at, .next_line = next_line});
    if (file->kind == TOKEN_STRING) kit_append(name, file->text, (size_t)file->length);
}

mc_status kit_refuse_at(const kit_editor *editor, const char *at, const char *cause)
{
    place here = start_of(editor);
    move_to(&here, at);
    skip_continuations(&here);
    return kit_fail(MC_ERROR_BUILD, SOURCE_NAME ":%zu: %s", here.line, cause);
}

static int by_place(const void *first, const void *second)
{
    const edit *left = first;
    const edit *right = second;
    if (left->start != right->start) return left->start < right->start ? -1 : 1;
    return left->number < right->number ? -1 : 1;
}

typedef struct {
    kit_buffer *output;
    place here;
    kit_token file;
} writer;

static void write_line_number(const writer *out)
{
    kit_print(out->output, "\n#line %zu %.*s\n", out->here.line, TOKEN_TEXT(out->file));
}

static void apply(writer *out, const edit *change, const char *texts)
{
    const char *kept = out->here.original;
    move_to(&out->here, change->start);
    kit_append(out->output, kept, (size_t)(out->here.original - kept));
    size_t line_before = out->here.line;
    move_to(&out->here, change->end);

    kit_token text = {.text = texts + change->text_start,
                      .length = (int)(change->text_end - change->text_start)};
    if (change->kind == RENUMBER) {
        skip_continuations(&out->here);
        out->here.line = change->next_line - 1;
        if (text.length) out->file = text;
        return;
    }
    if (change->kind == OWN_LINES) kit_append(out->output, "\n", 1);
    kit_append(out->output, text.text, (size_t)text.length);
    if (change->kind == OWN_LINES || out->here.line != line_before) write_line_number(out);
}

void kit_editor_write(kit_editor *editor, kit_buffer *output)
{
    if (editor->edits.failed || editor->written.failed) {
        output->failed = true;
        return;
    }
    edit *edits = (edit *)editor->edits.bytes;
    size_t count = editor->edits.size / sizeof *edits;
    for (size_t i = 0; i < count; i++)
        edits[i].text_end = i + 1 < count ? edits[i + 1].text_start : editor->written.size;
    if (edits) qsort(edits, count, sizeof *edits, by_place);

    writer out = {output, start_of(editor), kit_lex(&(kit_lexer){.at = "\"" SOURCE_NAME "\""})};
    write_line_number(&out);
    for (size_t i = 0; i < count; i++)
        apply(&out, &edits[i], editor->written.bytes);
    /* Two line ends, since the last line may end with a backslash. */
    kit_print(output, "%s\n\n", out.here.original);
}

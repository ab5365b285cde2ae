/* A source in two forms. The scanner reads `text`, and names places by pointers into it. The
 * compiler gets the original with edits, and with #line wherever they would move its lines. */
#ifndef KIT_SCANNER_EDITOR_H
#define KIT_SCANNER_EDITOR_H

#include "program/buffer.h"
#include "program/scanner/lexer.h"

typedef struct {
    const char *original; /* after any byte-order mark */
    char *text;           /* as the lexer wants it */
    kit_buffer edits;
    kit_buffer written; /* the texts of all edits */
} kit_editor;

mc_status kit_editor_open(kit_editor *editor, const char *source);
void kit_editor_close(kit_editor *editor);

/* Each of these starts an edit, whose text is whatever is then written to the buffer returned.
 * Edits come in any order, and do not overlap. */
kit_buffer *kit_replace_token(kit_editor *editor, const kit_token *token);
kit_buffer *kit_replace_with_lines(kit_editor *editor, const char *start, const char *end);

static inline kit_buffer *kit_insert_lines(kit_editor *editor, const char *at)
{
    return kit_replace_with_lines(editor, at, at);
}

/* Notes a #line of the user's, which ends at `at`. `file` is a string, or else is ignored. */
void kit_renumber(kit_editor *editor, const char *at, size_t next_line, const kit_token *file);

/* Sets the cause, with the line of `at` before it, and gives MC_ERROR_BUILD. */
mc_status kit_refuse_at(const kit_editor *editor, const char *at, const char *cause);

/* Appends the edited source. */
void kit_editor_write(kit_editor *editor, kit_buffer *output);

#endif

#include "includes.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "program/scanner/editor.h"

/* Conditionals are not followed, so headers that all include each other multiply. */
enum { MOST_BYTES = 64 << 20 };

typedef struct open_file {
    const struct open_file *includer;
    const char *path;
    size_t number; /* in `files` */
    const text_list *folders;
    text_list *files;
} open_file;

static void write_file(open_file file, kit_buffer *output);

static size_t number_file(const char *path, text_list *files)
{
    char *real = realpath(path, NULL);
    if (!real) err(EXIT_FAILURE, "cannot read %s", path);
    size_t number = 0;
    while (number < list_count(files) && strcmp(list_at(files, number), real) != 0)
        number++;
    if (number < list_count(files))
        free(real);
    else
        list_add(files, real);
    return number;
}

static kit_buffer read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    kit_buffer text = {0};
    char piece[BUFSIZ];
    for (size_t size; file && (size = fread(piece, 1, sizeof piece, file));)
        kit_append(&text, piece, size);
    if (!file || ferror(file)) err(EXIT_FAILURE, "cannot read %s", path);
    fclose(file);
    if (strlen(text_of(&text)) != text.size)
        die("%s has zero bytes, as UTF-16 has; save it as UTF-8", path);
    return text;
}

/* Gives the path back if it is a file's, and otherwise frees it. */
static char *keep_if_file(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode)) return path;
    free(path);
    return NULL;
}

/* `name` starts at its opening " or <. */
static char *find_file(const open_file *file, const char *name)
{
    bool quoted = *name == '"';
    if (!quoted && *name != '<') return NULL;
    int length = (int)strcspn(++name, quoted ? "\"\n" : ">\n");
    if (kit_token_is(&(kit_token){name, .length = length}, "mc/kernel.h")) return NULL;
    if (*name == '/') return keep_if_file(format_text("%.*s", length, name));

    const char *slash = strrchr(file->path, '/');
    int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
    char *path = NULL;
    if (quoted)
        path = keep_if_file(format_text("%.*s%.*s", folder_length, file->path, length, name));
    for (size_t i = 0; !path && i < list_count(file->folders); i++)
        path = keep_if_file(format_text("%s/%.*s", list_at(file->folders, i), length, name));
    return path;
}

/* Says whether the directive is #pragma once. */
static bool edit_directive(const open_file *file, kit_editor *editor, const char *hash,
                           kit_lexer line, const char *end)
{
    kit_token keyword = kit_lex(&line), subject = kit_lex(&line);
    if (kit_token_is(&keyword, "pragma") && kit_token_is(&subject, "once")) {
        kit_replace_with_lines(editor, hash, end);
        return true;
    }
    /* A compiler ignores the #line of a branch that it skips. */
    if (kit_token_is_among(&keyword, "elif elifdef elifndef else endif"))
        kit_insert_lines(editor, end);
    char *path = kit_token_is(&keyword, "include") ? find_file(file, subject.text) : NULL;
    if (path)
        write_file((open_file){file, path, 0, file->folders, file->files},
                   kit_replace_with_lines(editor, hash, end));
    free(path);
    return false;
}

static bool edit_directives(const open_file *file, kit_editor *editor)
{
    bool once = false;
    kit_lexer lexer = {.at = editor->text};
    for (kit_token token; (token = kit_lex(&lexer)).kind != TOKEN_END;) {
        if (!token.starts_line || !kit_token_is(&token, "#")) continue;
        const kit_lexer line = {.at = lexer.at, .one_line = true};
        lexer.at = kit_end_of_line(line.at);
        once |= edit_directive(file, editor, token.text, line, lexer.at);
    }
    return once;
}

/* Makes the compiler's messages name the file. */
static void name_file(kit_editor *editor, const char *path)
{
    kit_buffer name = {0};
    kit_print(&name, "\"");
    for (const char *at = path; *at; at++)
        kit_print(&name, strchr("\"\\\n\r", *at) ? "\\%03o" : "%c", (unsigned char)*at);
    kit_print(&name, "\"");
    const kit_token token = kit_lex(&(kit_lexer){.at = text_of(&name)});
    kit_renumber(editor, editor->text, 2, &token);
    kit_insert_lines(editor, editor->text);
    free(name.bytes);
}

static size_t count_openings(const open_file *file)
{
    size_t count = 0;
    for (const open_file *other = file; other; other = other->includer)
        count += other->number == file->number;
    return count;
}

/* A file's guard hides its second copy within itself, and with that the error for a third. */
static void write_file(open_file file, kit_buffer *output)
{
    file.number = number_file(file.path, file.files);
    if (count_openings(&file) > 2) {
        kit_print(output, "#error \"this file includes itself, and has no guard\"");
        return;
    }
    kit_buffer text = read_text(file.path);
    kit_editor editor;
    if (kit_editor_open(&editor, text_of(&text)) != MC_OK) die("%s: %s", file.path, kit_cause());
    name_file(&editor, file.path);
    bool once = edit_directives(&file, &editor);
    if (once)
        kit_print(output, "#ifndef MC_ONCE_%zu\n#define MC_ONCE_%zu", file.number, file.number);
    kit_editor_write(&editor, output);
    if (once) kit_print(output, "#endif");
    if (output->size > MOST_BYTES)
        die("%s has over %d MiB with its includes", file.path, MOST_BYTES >> 20);
    kit_editor_close(&editor);
    free(text.bytes);
}

char *read_with_includes(const char *path, const text_list *folders, text_list *files)
{
    kit_buffer source = {0};
    write_file((open_file){NULL, path, 0, folders, files}, &source);
    text_of(&source);
    return source.bytes;
}

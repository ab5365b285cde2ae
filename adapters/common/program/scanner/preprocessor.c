#include "program/scanner/preprocessor.h"

#include <stdlib.h>
#include <string.h>

#include "program/scanner/types.h"

extern const char kit_kernel_header[];

/* These belong to the compiler, whose identity is in the cache's key. */
#define STANDARD_HEADERS \
    "<assert.h> <complex.h> <float.h> <inttypes.h> <limits.h> <math.h> <stdalign.h> " \
    "<stdatomic.h> <stdbool.h> <stddef.h> <stdint.h> <stdio.h> <stdlib.h> <string.h>"

static void define(kit_names *names, const kit_token *word, int head_length, const char *body)
{
    if (word->kind != TOKEN_WORD) return; /* for the compiler to report */
    kit_name *name = kit_name_add(names, word);
    name->macro = body;
    name->head = *word;
    name->head.length = head_length;
    name->takes_arguments = word->text[word->length] == '(';
}

static void apply_option(kit_names *names, const char *option)
{
    if (option[0] != '-' || (option[1] != 'D' && option[1] != 'U')) return;
    kit_token word = kit_lex(&(kit_lexer){.at = option + 2});
    const char *equals = strchr(option, '=');
    const char *body = equals ? equals + 1 : "1";
    define(names, &word, (int)strcspn(word.text, "="), option[1] == 'D' ? body : NULL);
}

/* The last two are other spellings of #, which could hide an #include. */
static bool mentions_the_outside(const char *text)
{
    static const char *const signs[] = {
        "__DATE__", "__TIME", "__has_include", "__has_embed", ".incbin", ".include", "%:", "?\?="};
    for (size_t i = 0; i < KIT_COUNT(signs); i++)
        if (strstr(text, signs[i])) return true;
    return false;
}

mc_status kit_preprocessor_open(kit_preprocessor *input, const char *source,
                                const kit_options *options)
{
    KIT_TRY(kit_editor_open(&input->editor, source));
    input->lexer.at = input->editor.text;
    input->self_contained =
        !mentions_the_outside(input->editor.text) && kit_options_are_self_contained(options);
    input->options = options;
    input->macros_in_doubt = options->force_header || strstr(input->editor.text, "pop_macro");
    for (size_t i = 0; i < options->count; i++)
        apply_option(&input->names, options->words[i]);
    return MC_OK;
}

void kit_preprocessor_close(kit_preprocessor *input)
{
    kit_names_release(&input->names);
    kit_editor_close(&input->editor);
}

void kit_refuse_token(kit_preprocessor *input, const kit_token *token)
{
    if (token->dead)
        kit_print(kit_insert_lines(&input->editor, token->text), "#error \"%s\"", kit_cause());
    else if (input->status == MC_OK)
        input->status = kit_refuse_at(&input->editor, token->text, kit_cause());
}

static bool is_defined(const kit_names *names, const kit_token *word)
{
    const kit_name *name = kit_name_find(names, word);
    return name && name->macro;
}

static kit_token read_defined(const kit_names *names, kit_lexer *line)
{
    kit_token word = kit_lex(line);
    if (kit_token_is(&word, "(")) {
        word = kit_lex(line);
        kit_lex(line);
    }
    return kit_lex(&(kit_lexer){.at = is_defined(names, &word) ? "1" : "0"});
}

static kit_slice expand_line(kit_preprocessor *input, kit_lexer line)
{
    kit_phrase_clear(&input->directive);
    for (kit_token token; (token = kit_lex(&line)).kind != TOKEN_END;) {
        if (kit_token_is(&token, "defined")) token = read_defined(&input->names, &line);
        kit_phrase_expand(&input->directive, &input->names, &token);
    }
    return kit_phrase_slice(&input->directive);
}

static bool branch_holds(kit_preprocessor *input, const kit_token *keyword, kit_lexer line)
{
    if (kit_token_is(keyword, "else")) return true;
    if (kit_token_is_among(keyword, "if elif"))
        return kit_condition_holds(expand_line(input, line));
    kit_token word = kit_lex(&line);
    return is_defined(&input->names, &word) == kit_token_is_among(keyword, "ifdef elifdef");
}

static void open_conditional(kit_preprocessor *input, const kit_token *keyword, kit_lexer line)
{
    input->depth++;
    if (input->dead_depth || branch_holds(input, keyword, line)) return;
    input->dead_depth = input->depth;
    input->branch_taken = false;
}

static void end_branch(kit_preprocessor *input, const kit_token *keyword, kit_lexer line)
{
    if (input->depth == 0) return; /* for the compiler to report */
    if (kit_token_is(keyword, "endif")) {
        if (input->dead_depth == input->depth--) input->dead_depth = 0;
    } else if (!input->dead_depth) {
        input->dead_depth = input->depth;
        input->branch_taken = true;
    } else if (input->dead_depth == input->depth && !input->branch_taken) {
        if (branch_holds(input, keyword, line)) input->dead_depth = 0;
    }
    /* A compiler counts the lines added to a branch that it skips, but ignores their #line. */
    kit_insert_lines(&input->editor, input->lexer.at);
}

static bool mentions_kernel(kit_lexer line)
{
    for (kit_token token; (token = kit_lex(&line)).kind != TOKEN_END;)
        if (kit_token_is(&token, "MC_KERNEL")) return true;
    return false;
}

/* A dead macro that spells a type is kept as a last resort, for a name that nothing else defines.
 */
static void read_define(kit_preprocessor *input, const kit_token *hash, kit_lexer line)
{
    kit_token word = kit_lex(&line);
    if (mentions_kernel(line)) {
        kit_set_cause("MC_KERNEL cannot be read inside a macro; vary a kernel with -D options");
        kit_refuse_token(input, hash);
    } else if (!hash->dead) {
        define(&input->names, &word, word.length, line.at);
    } else {
        kit_type type = kit_read_type(&input->names, expand_line(input, line));
        kit_name *name = kit_name_add(&input->names, &word);
        if (!name->type_is_sure) name->type = type;
    }
}

static bool can_hide(const kit_name *name)
{
    return name->macro && !name->macro_in_doubt && kit_is_private_macro(name->word.text);
}

static void hide_macro(const kit_name *name, void *lines)
{
    if (can_hide(name)) kit_print(lines, "#undef %.*s\n", TOKEN_TEXT(name->word));
}

static void restore_macro(const kit_name *name, void *lines)
{
    if (!can_hide(name)) return;
    bool follows_head = name->macro == name->head.text + name->head.length;
    kit_print(lines, "#undef %.*s\n#define %.*s%s%.*s /**/\n", TOKEN_TEXT(name->word),
              TOKEN_TEXT(name->head), follows_head ? "" : " ",
              (int)(kit_end_of_line(name->macro) - name->macro), name->macro);
}

/* The header has plain names, such as `size`, which the user may have made macros. NVRTC has no
 * push_macro, so those whose text is certain are undefined, and defined again after it. */
static void paste_header(const kit_preprocessor *input, kit_buffer *lines)
{
    if (!input->macros_in_doubt) kit_names_visit(&input->names, hide_macro, lines);
    kit_print(lines, "#line 1 \"<mc/kernel.h>\"\n%s", kit_kernel_header);
    if (!input->macros_in_doubt) kit_names_visit(&input->names, restore_macro, lines);
}

static void read_include(kit_preprocessor *input, const kit_token *hash, kit_lexer line)
{
    kit_token file = kit_lex(&line);
    if (kit_token_is(&file, "<")) file.length = (int)strcspn(file.text, ">\n") + 1;
    if (file.length > 0 && file.text[file.length - 1] == '\0') file.length--;
    if (!kit_token_is_among(&file, "<mc/kernel.h> \"mc/kernel.h\"")) {
        if (kit_token_is_among(&file, STANDARD_HEADERS)) return;
        input->self_contained = false;
        input->macros_in_doubt = true;
        return;
    }
    kit_buffer *lines = kit_replace_with_lines(&input->editor, hash->text, input->lexer.at);
    if (!input->has_header) paste_header(input, lines);
    if (input->depth == 0) input->has_header = true;
}

/* `number` is followed by the file's name, if there is one. */
static void read_line_number(kit_preprocessor *input, const kit_token *number, kit_lexer line)
{
    kit_token file = kit_lex(&line);
    if (number->kind == TOKEN_NUMBER && !input->dead_depth)
        kit_renumber(&input->editor, input->lexer.at, strtoul(number->text, NULL, 10), &file);
}

static void read_other(kit_preprocessor *input, const kit_token *hash, const kit_token *keyword,
                       kit_lexer line)
{
    if (kit_token_is_among(keyword, "define undef")) {
        kit_token word = kit_lex(&(kit_lexer){.at = line.at, .one_line = true});
        kit_name_add(&input->names, &word)->macro_in_doubt = input->depth > 0;
    }
    if (kit_token_is(keyword, "define")) {
        read_define(input, hash, line);
    } else if (kit_token_is_among(keyword, "include include_next import embed")) {
        read_include(input, hash, line);
    } else if (kit_token_is(keyword, "undef") && !hash->dead) {
        kit_token word = kit_lex(&line);
        define(&input->names, &word, word.length, NULL);
    } else {
        kit_token number = kit_token_is(keyword, "line") ? kit_lex(&line) : *keyword;
        read_line_number(input, &number, line);
    }
}

/* Says whether it was a conditional. The input stands at the end of the line meanwhile. */
static bool read_directive(kit_preprocessor *input, const kit_token *hash)
{
    kit_lexer line = {.at = input->lexer.at, .one_line = true};
    kit_token keyword = kit_lex(&line);
    input->lexer.at = kit_end_of_line(line.at);

    if (kit_token_is_among(&keyword, "if ifdef ifndef")) {
        open_conditional(input, &keyword, line);
        return true;
    }
    if (kit_token_is_among(&keyword, "elif elifdef elifndef else endif")) {
        end_branch(input, &keyword, line);
        return true;
    }
    read_other(input, hash, &keyword, line);
    return false;
}

kit_token kit_next_token(kit_preprocessor *input)
{
    bool after_conditional = false;
    while (input->status == MC_OK) {
        kit_token token = kit_lex(&input->lexer);
        token.dead = input->dead_depth != 0;
        token.after_conditional = after_conditional;
        if (!token.starts_line || !kit_token_is(&token, "#")) return token;
        after_conditional |= read_directive(input, &token);
    }
    return (kit_token){.text = input->lexer.at};
}

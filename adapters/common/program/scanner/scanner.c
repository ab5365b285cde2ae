/* Walks a source, and gathers its typedefs and kernels. */
#include "program/scanner/scanner.h"

#include <stdlib.h>

#include "program/scanner/preprocessor.h"
#include "program/scanner/signature.h"
#include "program/scanner/types.h"

#define UNSEEN_MACRO "a macro that mc_program_build cannot see; define it with a -D option"

/* Branches may define one kernel with several signatures. The one that launches are checked against
 * is the live one, or else the first. MC_COMPILED_<name> tells which the compiler met. */
typedef struct {
    kit_scanned_kernel *kernel;
    size_t variant;
} chosen_kernel;

typedef struct {
    kit_preprocessor input;
    kit_token token; /* the next to be dealt with */
    kit_phrase written;
    kit_phrase expanded;
    size_t open_braces;
    kit_buffer chosen; /* of chosen_kernel */
    size_t last_variant;
} scanner;

static void advance(scanner *scan)
{
    scan->token = kit_next_token(&scan->input);
}

static bool ends_phrase(const kit_token *token)
{
    return token->kind == TOKEN_END || kit_token_is_among(token, "; { }");
}

/* Collects the tokens after the current one, up to a semicolon or a brace. A live phrase leaves out
 * dead branches. A dead phrase cannot tell which branches go with it, and fails at the first. */
static bool collect_phrase(scanner *scan, bool is_signature)
{
    bool dead = scan->token.dead;
    kit_phrase_clear(&scan->written);
    kit_phrase_clear(&scan->expanded);
    for (advance(scan);; advance(scan)) {
        const kit_token *token = &scan->token;
        if (dead && token->after_conditional) return false;
        if (dead || !token->dead || token->kind == TOKEN_END) {
            if (ends_phrase(token)) break;
            kit_phrase_add(&scan->written, token);
            kit_phrase_expand(&scan->expanded, &scan->input.names, token);
        } else if (is_signature && token->after_conditional) {
            kit_set_cause("the signature of this kernel depends on " UNSEEN_MACRO);
            kit_refuse_token(&scan->input, token);
        }
    }
    kit_phrase_drop_attributes(&scan->expanded);
    return !kit_phrase_is_cut(&scan->expanded);
}

static void scan_typedef(scanner *scan)
{
    bool sure = !scan->token.dead && scan->open_braces == 0;
    if (collect_phrase(scan, false) && kit_token_is(&scan->token, ";"))
        kit_learn_typedef(&scan->input.names, &scan->input.editor,
                          kit_phrase_slice(&scan->expanded), sure);
}

static bool take_the_same(const kit_scanned_kernel *left, const kit_scanned_kernel *right)
{
    if (left->parameter_count != right->parameter_count) return false;
    for (size_t i = 0; i < left->parameter_count; i++)
        if (left->parameters[i].kind != right->parameters[i].kind ||
            left->parameters[i].type != right->parameters[i].type ||
            left->ranges[i].highest != right->ranges[i].highest)
            return false;
    return true;
}

/* Takes over the kernel, and gives the number of its variant. */
static size_t choose(scanner *scan, kit_name *name, kit_scanned_kernel *kernel, bool dead)
{
    chosen_kernel offered = {kernel, ++scan->last_variant};
    if (!name->kernel_number) {
        kit_append(&scan->chosen, &offered, sizeof offered);
        if (scan->chosen.failed)
            free(kernel);
        else
            name->kernel_number = scan->chosen.size / sizeof offered;
        return offered.variant;
    }
    chosen_kernel *chosen = (chosen_kernel *)scan->chosen.bytes + name->kernel_number - 1;
    if (take_the_same(chosen->kernel, kernel)) offered.variant = chosen->variant;
    free(dead ? kernel : chosen->kernel);
    if (!dead) *chosen = offered;
    return offered.variant;
}

/* Some pragmas must come first in a block. */
static const char *after_pragmas(const char *at)
{
    for (;;) {
        kit_lexer line = {.at = at};
        kit_token hash = kit_lex(&line);
        kit_token keyword = kit_lex(&line);
        if (!kit_token_is(&hash, "#") || !kit_token_is(&keyword, "pragma")) return at;
        /* Others, such as unroll, belong to the statement after them. */
        line.one_line = true;
        kit_token subject = kit_lex(&line);
        kit_token detail = kit_lex(&line);
        if (!kit_token_is_among(&subject, "STDC OPENCL") && !kit_token_is(&detail, "fp")) return at;
        at = kit_end_of_line(line.at);
    }
}

/* The current token opens the body. */
static void define_kernel(scanner *scan, const kit_declaration *declared, bool dead)
{
    kit_scanned_kernel *kernel = kit_describe_kernel(declared);
    if (!kernel) {
        scan->input.status = kit_fail_host_memory();
        return;
    }
    size_t variant = choose(scan, kit_name_add(&scan->input.names, declared->name), kernel, dead);
    kit_buffer *lines = kit_insert_lines(&scan->input.editor, after_pragmas(scan->token.text + 1));
    kit_print(lines, "#define MC_COMPILED_%.*s %zu\n", TOKEN_TEXT(*declared->name), variant);
    kit_write_checks(lines, declared, kit_phrase_slice(&scan->written));
}

static mc_status read_kernel(scanner *scan)
{
    bool dead = scan->token.dead;
    bool whole = collect_phrase(scan, true);
    KIT_TRY(scan->input.status); /* a directive on the way was refused, and its cause stands */
    if (!whole)
        return kit_fail(MC_ERROR_BUILD, "the signature of this kernel %s",
                        kit_phrase_is_cut(&scan->expanded) ? "is too long"
                                                           : "depends on " UNSEEN_MACRO);
    kit_declaration declared;
    KIT_TRY(kit_read_signature(&scan->input.names, kit_phrase_slice(&scan->expanded), &declared));
    if (kit_token_is(&scan->token, "{")) {
        KIT_TRY(kit_check_definition(&declared));
        define_kernel(scan, &declared, dead);
    }
    kit_respell_parameters(&scan->input.editor, &declared);
    return MC_OK;
}

static void scan_tokens(scanner *scan)
{
    for (advance(scan); scan->token.kind != TOKEN_END;) {
        const kit_token token = scan->token;
        if (kit_token_is(&token, "MC_KERNEL")) {
            if (read_kernel(scan) != MC_OK) kit_refuse_token(&scan->input, &token);
        } else if (kit_token_is(&token, "typedef")) {
            scan_typedef(scan);
        } else {
            if (!token.dead && kit_token_is(&token, "{")) scan->open_braces++;
            if (!token.dead && kit_token_is(&token, "}") && scan->open_braces) scan->open_braces--;
            advance(scan);
        }
    }
}

static char *write_source(scanner *scan, const chosen_kernel *chosen, size_t count)
{
    kit_buffer source = {0};
    kit_print(&source, "%s", kit_scanner_checks);
    kit_options_write_macros(scan->input.options, &source);
    kit_editor_write(&scan->input.editor, &source);
    for (size_t i = 0; i < count; i++) {
        const char *name = chosen[i].kernel->name;
        kit_print(&source,
                  "#if defined(MC_COMPILED_%s) && MC_COMPILED_%s != %zu\n"
                  "#error \"the signature of kernel %s depends on " UNSEEN_MACRO "\"\n#endif\n",
                  name, name, chosen[i].variant, name);
    }
    if (!source.failed) return source.bytes;
    free(source.bytes);
    return NULL;
}

/* Hands the kernels over to the result, or frees them. */
static mc_status conclude(scanner *scan, kit_scan *result)
{
    const chosen_kernel *chosen = (const chosen_kernel *)scan->chosen.bytes;
    size_t count = scan->chosen.size / sizeof *chosen;
    mc_status status = scan->input.status;
    if (status == MC_OK) {
        result->self_contained = scan->input.self_contained;
        result->source = write_source(scan, chosen, count);
        result->kernels = calloc(count + 1, sizeof(kit_scanned_kernel *));
        result->signatures = calloc(count + 1, sizeof(mc_signature));
        if (!result->source || !result->kernels || !result->signatures || scan->chosen.failed)
            status = kit_fail_host_memory();
    }
    if (scan->input.names.failed) status = kit_fail_host_memory();
    for (size_t i = 0; i < count; i++) {
        kit_scanned_kernel *kernel = chosen[i].kernel;
        if (status != MC_OK) {
            free(kernel);
            continue;
        }
        result->kernels[result->kernel_count++] = kernel;
        result->signatures[i] =
            (mc_signature){kernel->name, kernel->parameters, kernel->parameter_count};
    }
    return status;
}

mc_status kit_scan_source(const char *source, const kit_options *options, kit_scan *result)
{
    *result = (kit_scan){0};
    scanner *scan = calloc(1, sizeof *scan);
    if (!scan) return kit_fail_host_memory();
    mc_status status = kit_preprocessor_open(&scan->input, source, options);
    if (status == MC_OK) {
        scan_tokens(scan);
        status = conclude(scan, result);
    }
    kit_preprocessor_close(&scan->input);
    free(scan->chosen.bytes);
    free(scan);
    if (status != MC_OK) kit_scan_release(result);
    return status;
}

void kit_scan_release(kit_scan *scan)
{
    for (size_t i = 0; i < scan->kernel_count; i++)
        free(scan->kernels[i]);
    free(scan->kernels);
    free(scan->signatures);
    free(scan->source);
    *scan = (kit_scan){0};
}

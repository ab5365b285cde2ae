#include "program/scanner/signature.h"

#include <stdlib.h>
#include <string.h>

#include "program/scanner/types.h"

/* A bool arrives as a byte under this prefix, and the body declares it again. */
#define BYTE_PREFIX "mc_byte_"

static mc_status read_parameters(const kit_names *names, kit_slice list, kit_declaration *kernel)
{
    kernel->count = 0;
    if (list.at == list.end || (list.end - list.at == 1 && kit_token_is(list.at, "void")))
        return MC_OK;
    do {
        if (kernel->count == MC_MAX_PARAMETERS)
            return kit_fail(MC_ERROR_BUILD, "kernel %.*s has more than %d parameters",
                            TOKEN_TEXT(*kernel->name), MC_MAX_PARAMETERS);
        kit_declared_parameter *parameter = &kernel->parameters[kernel->count++];
        parameter->words = kit_slice_until(&list, ",");
        parameter->type = kit_read_declaration(names, parameter->words, &parameter->name);
    } while (kit_slice_take(&list, ","));
    return MC_OK;
}

mc_status kit_read_signature(const kit_names *names, kit_slice words, kit_declaration *kernel)
{
    if (kit_slice_take(&words, "void") && words.at < words.end && words.at->kind == TOKEN_WORD) {
        kernel->name = words.at++;
        bool opens = kit_slice_take(&words, "(");
        kernel->list = kit_slice_until(&words, ")");
        if (opens && kit_slice_take(&words, ")") && words.at == words.end &&
            !kernel->list.at[-1].from_macro && !kernel->list.end->from_macro)
            return read_parameters(names, kernel->list, kernel);
    }
    return kit_fail(MC_ERROR_BUILD, "a kernel must be written as MC_KERNEL void name(parameters)");
}

static const kit_token *written_bool(kit_slice words)
{
    for (const kit_token *word = words.at; word < words.end; word++)
        if (!word->from_macro && kit_token_is_among(word, KIT_BOOLS)) return word;
    return NULL;
}

static const char *flaw_of(const kit_declared_parameter *parameter)
{
    if (!parameter->name) return "must be a type and then a name";
    if (parameter->type.class == TYPE_UNKNOWN)
        return "must be a pointer, an mc_heap_ref, an integer, a float or a double, and any "
               "typedef or macro for that must be in the source itself or in the options; pass a "
               "structure by pointer";
    if (parameter->type.class == TYPE_LOCAL_POINTER)
        return "points to local storage, which must be declared in the kernel";
    if (parameter->type.class == TYPE_BOOL &&
        (parameter->name->from_macro || !written_bool(parameter->words)))
        return "is a bool, which must be written with no typedef or macro";
    return NULL;
}

mc_status kit_check_definition(const kit_declaration *kernel)
{
    for (size_t i = 0; i < kernel->count; i++) {
        const kit_token *name = kernel->parameters[i].name;
        const char *flaw = flaw_of(&kernel->parameters[i]);
        if (flaw)
            return kit_fail(MC_ERROR_BUILD, "parameter %zu (%.*s) of kernel %.*s %s", i + 1,
                            name ? name->length : 1, name ? name->text : "?",
                            TOKEN_TEXT(*kernel->name), flaw);
    }
    return MC_OK;
}

static mc_parameter describe_parameter(const char *name, kit_type type)
{
    static const mc_type signed_types[] = {[1] = MC_I8, [2] = MC_I16, [4] = MC_I32, [8] = MC_I64};
    static const mc_type unsigned_types[] = {[1] = MC_U8, [2] = MC_U16, [4] = MC_U32, [8] = MC_U64};
    mc_parameter parameter = {name, MC_PARAMETER_SCALAR, unsigned_types[type.size], type.size};
    if (type.class == TYPE_POINTER) parameter.kind = MC_PARAMETER_POINTER;
    if (type.class == TYPE_HEAP) parameter.kind = MC_PARAMETER_HEAP;
    if (type.class == TYPE_FLOATING) parameter.type = type.size == 4 ? MC_F32 : MC_F64;
    if (type.class == TYPE_SIGNED || type.class == TYPE_CHAR)
        parameter.type = signed_types[type.size];
    return parameter;
}

static kit_range range_of(kit_type type)
{
    uint64_t all_bits = UINT64_MAX >> (64 - 8 * type.size);
    if (type.class == TYPE_SIGNED) return (kit_range){-(int64_t)(all_bits / 2) - 1, all_bits / 2};
    if (type.class == TYPE_CHAR) return (kit_range){0, INT8_MAX};
    return (kit_range){0, type.class == TYPE_BOOL ? 1 : all_bits};
}

/* The space is zeroed. */
static const char *keep_name(char **space, const kit_token *name)
{
    char *kept = memcpy(*space, name->text, (size_t)name->length);
    *space += name->length + 1;
    return kept;
}

kit_scanned_kernel *kit_describe_kernel(const kit_declaration *kernel)
{
    size_t name_bytes = (size_t)kernel->name->length + 1;
    for (size_t i = 0; i < kernel->count; i++)
        name_bytes += (size_t)kernel->parameters[i].name->length + 1;
    kit_scanned_kernel *scanned = calloc(1, sizeof *scanned + name_bytes);
    if (!scanned) return NULL;

    char *space = scanned->names;
    scanned->name = keep_name(&space, kernel->name);
    scanned->parameter_count = kernel->count;
    for (size_t i = 0; i < kernel->count; i++) {
        const kit_declared_parameter *declared = &kernel->parameters[i];
        scanned->parameters[i] =
            describe_parameter(keep_name(&space, declared->name), declared->type);
        scanned->ranges[i] = range_of(declared->type);
    }
    return scanned;
}

static void respell_bool(kit_editor *editor, const kit_declared_parameter *parameter)
{
    const kit_token *word = written_bool(parameter->words);
    if (!word || word == parameter->name) return;
    kit_print(kit_replace_token(editor, word), "unsigned char");
    if (parameter->name && !parameter->name->from_macro)
        kit_print(kit_replace_token(editor, parameter->name), BYTE_PREFIX "%.*s",
                  TOKEN_TEXT(*parameter->name));
}

void kit_respell_parameters(kit_editor *editor, const kit_declaration *kernel)
{
    for (const kit_declared_parameter *parameter = kernel->parameters;
         parameter < kernel->parameters + kernel->count; parameter++) {
        if (kit_slice_count(parameter->words, "* [")) continue;
        kit_respell_integer(editor, parameter->words);
        respell_bool(editor, parameter);
    }
}

/* The names of the checks are the messages, since every compiler prints them. */
static void write_type_check(kit_buffer *lines, const kit_declared_parameter *parameter)
{
    static const char *const checks[] = {
        [TYPE_POINTER] = "POINTER",   [TYPE_HEAP] = "SIZE",         [TYPE_SIGNED] = "SIGNED",
        [TYPE_UNSIGNED] = "UNSIGNED", [TYPE_FLOATING] = "FLOATING", [TYPE_CHAR] = "INTEGER",
    };
    const kit_token name = *parameter->name;
    if (parameter->type.class == TYPE_BOOL)
        kit_print(lines, "__attribute__((__unused__)) bool %.*s = " BYTE_PREFIX "%.*s;\n",
                  TOKEN_TEXT(name), TOKEN_TEXT(name));
    else
        kit_print(lines,
                  "typedef char mc_cannot_see_what_decides_the_type_of_%.*s"
                  "[MC_SCAN_%s(%.*s, %u) ? 1 : -1] __attribute__((__unused__));\n",
                  TOKEN_TEXT(name), checks[parameter->type.class], TOKEN_TEXT(name),
                  parameter->type.size);
}

static void write_count_check(kit_buffer *lines, const kit_declaration *kernel, kit_slice written)
{
#define COUNTER "mc_cannot_see_what_decides_the_number_of_parameters"
    kit_print(lines, "#undef " COUNTER "\n#define " COUNTER "(p0");
    for (size_t i = 1; i < kernel->count; i++)
        kit_print(lines, ", p%zu", i);
    kit_print(lines, ")\nMC_SCAN_APPLY(" COUNTER ", (");
    for (const kit_token *word = written.at; word < written.end; word++)
        if (word->text > kernel->list.at[-1].text && word->text < kernel->list.end->text)
            kit_print(lines, " %.*s", TOKEN_TEXT(*word));
    kit_print(lines, " mc_end))\n");
}

void kit_write_checks(kit_buffer *lines, const kit_declaration *kernel, kit_slice written)
{
    kit_print(lines, "#line 1 \"<checks that %.*s has the signature that was read>\"\n",
              TOKEN_TEXT(*kernel->name));
    write_count_check(lines, kernel, written);
    for (size_t i = 0; i < kernel->count; i++)
        write_type_check(lines, &kernel->parameters[i]);
}

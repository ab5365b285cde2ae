#include "program/scanner/types.h"

#include "program/buffer.h"

#define QUALIFIERS \
    "const volatile register restrict __restrict __restrict__ " \
    "MC_GLOBAL __global __constant __private"
#define INTEGER_WORDS "signed unsigned char short int long"
#define POINTER_SIZED_SIGNED "ptrdiff_t intptr_t"
#define POINTER_SIZED_UNSIGNED "size_t uintptr_t"

static const kit_type unknown = {TYPE_UNKNOWN, 0};

static kit_type named_type(const kit_names *names, const kit_token *word)
{
    static const struct {
        const char *words;
        kit_type type;
    } built_in[] = {
        {"int8_t", {TYPE_SIGNED, 1}},
        {"int16_t", {TYPE_SIGNED, 2}},
        {"int32_t", {TYPE_SIGNED, 4}},
        {"int64_t " POINTER_SIZED_SIGNED, {TYPE_SIGNED, 8}},
        {"uint8_t uchar", {TYPE_UNSIGNED, 1}},
        {"uint16_t ushort", {TYPE_UNSIGNED, 2}},
        {"uint32_t uint", {TYPE_UNSIGNED, 4}},
        {"uint64_t ulong " POINTER_SIZED_UNSIGNED, {TYPE_UNSIGNED, 8}},
        {"float", {TYPE_FLOATING, 4}},
        {"double", {TYPE_FLOATING, 8}},
        {KIT_BOOLS, {TYPE_BOOL, 1}},
        {"mc_heap_ref", {TYPE_HEAP, 8}},
    };
    const kit_name *name = kit_name_find(names, word);
    if (name && name->type_is_sure) return name->type;
    for (size_t i = 0; i < KIT_COUNT(built_in); i++)
        if (kit_token_is_among(word, built_in[i].words)) return built_in[i].type;
    return name ? name->type : unknown;
}

static kit_type integer_type(kit_slice words)
{
    kit_type type = {kit_slice_count(words, "unsigned") ? TYPE_UNSIGNED : TYPE_SIGNED, 4};
    if (kit_slice_count(words, "long")) type.size = 8;
    if (kit_slice_count(words, "short")) type.size = 2;
    if (kit_slice_count(words, "char")) {
        type.size = 1;
        if (!kit_slice_count(words, "signed unsigned")) type.class = TYPE_CHAR;
    }
    return type;
}

static kit_type pointer_type(kit_slice words)
{
    return (kit_type){
        kit_slice_count(words, "MC_LOCAL __local") ? TYPE_LOCAL_POINTER : TYPE_POINTER, 8};
}

kit_type kit_read_type(const kit_names *names, kit_slice words)
{
    const kit_token *other = NULL;
    size_t other_count = 0;
    for (const kit_token *word = words.at; word < words.end; word++) {
        if (word->kind != TOKEN_WORD && !kit_token_is(word, "*")) return unknown;
        if (kit_token_is_among(word, QUALIFIERS " " INTEGER_WORDS)) continue;
        other = word;
        other_count++;
    }
    if (kit_slice_count(words, "*")) return pointer_type(words);
    if (kit_slice_count(words, INTEGER_WORDS)) return other ? unknown : integer_type(words);
    return other_count == 1 ? named_type(names, other) : unknown;
}

kit_type kit_read_declaration(const kit_names *names, kit_slice words, const kit_token **name)
{
    kit_slice before = kit_slice_until(&words, "[");
    *name = NULL;
    if (before.end - before.at < 2 || before.end[-1].kind != TOKEN_WORD ||
        kit_token_is_among(before.end - 1, QUALIFIERS " " INTEGER_WORDS " float double"))
        return unknown;
    *name = --before.end;
    return words.at < words.end ? pointer_type(before) : kit_read_type(names, before);
}

static void learn(kit_names *names, const kit_token *word, kit_type type, bool sure)
{
    kit_name *name = kit_name_add(names, word);
    if (name->type_is_sure && !sure) return;
    name->type = type;
    name->type_is_sure = sure;
}

/* In `typedef float a, *b`, the later names share the words before the first star or name. */
void kit_learn_typedef(kit_names *names, kit_editor *editor, kit_slice words, bool sure)
{
    kit_slice first = kit_slice_until(&words, ",");
    const kit_token *name;
    kit_type type = kit_read_declaration(names, first, &name);
    if (!name) return;
    kit_slice shared = kit_slice_until(&(kit_slice){first.at, name}, "*");
    kit_type shared_type = kit_read_type(names, shared);
    if (shared_type.class != TYPE_UNKNOWN) kit_respell_integer(editor, shared);
    learn(names, name, type, sure);
    while (kit_slice_take(&words, ",")) {
        kit_slice next = kit_slice_until(&words, ",");
        bool pointer = kit_slice_take(&next, "*");
        if (next.end - next.at == 1)
            learn(names, next.at, pointer ? pointer_type(shared) : shared_type, sure);
    }
}

void kit_respell_integer(kit_editor *editor, kit_slice words)
{
    bool after_long = false;
    for (const kit_token *word = words.at; word < words.end; word++) {
        const char *spelling = NULL;
        if (kit_token_is_among(word, POINTER_SIZED_SIGNED)) spelling = "long";
        if (kit_token_is_among(word, POINTER_SIZED_UNSIGNED)) spelling = "unsigned long";
        if (after_long && kit_token_is(word, "long")) spelling = "MC_SCAN_SECOND_LONG";
        after_long |= kit_token_is(word, "long");
        if (spelling && !word->from_macro)
            kit_print(kit_replace_token(editor, word), "%s", spelling);
    }
}

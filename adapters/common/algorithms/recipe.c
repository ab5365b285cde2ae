#include "algorithms/recipe.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "algorithms/element.h"

extern const char kit_prelude_kernels[];

void kit_recipe_begin(kit_recipe *recipe, const char *text, kit_shape shape)
{
    recipe->text = text;
    recipe->shape = shape;
    recipe->count = 0;
    kit_recipe_number(recipe, "MC_GROUP_SIZE", shape.group_size);
    kit_recipe_number(recipe, "MC_ITEMS", shape.items);
}

void kit_recipe_number(kit_recipe *recipe, const char *name, uint64_t number)
{
    recipe->ingredients[recipe->count++] =
        (kit_ingredient){.kind = KIT_NUMBER, .name = name, .number = number};
}

void kit_recipe_element(kit_recipe *recipe, const char *name, mc_element element)
{
    recipe->ingredients[recipe->count++] = (kit_ingredient){
        KIT_ELEMENT, element.type, element.size, name, {element.name, element.source}};
}

void kit_recipe_function(kit_recipe *recipe, const char *signature, const char *body)
{
    recipe->ingredients[recipe->count++] =
        (kit_ingredient){.kind = KIT_FUNCTION, .name = signature, .texts = {body}};
}

/* The compiler's messages count the user's own lines. */
static void write_users_text(kit_buffer *source, const char *label, const char *text)
{
    kit_print(source, "#line 1 \"<%s>\"\n%s\n\n#line 1 \"<algorithm>\"\n", label, text);
}

static bool is_declared_earlier(const kit_recipe *recipe, const kit_ingredient *element)
{
    for (const kit_ingredient *other = recipe->ingredients; other < element; other++)
        if (other->texts[1] && strcmp(other->texts[1], element->texts[1]) == 0) return true;
    return false;
}

static void write_trait(kit_buffer *source, const char *name, const char *trait, size_t value)
{
    kit_print(source, "#define ");
    for (; *name; name++)
        kit_print(source, "%c", *name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name);
    kit_print(source, "_%s %zu\n", trait, value);
}

static void write_types(kit_buffer *source, const char *name, mc_element element)
{
    static const char *const scalars[] = {"int8_t",   "uint8_t",  "int16_t", "uint16_t",
                                          "int32_t",  "uint32_t", "int64_t", "uint64_t",
                                          "uint16_t", "uint16_t", "float",   "double"};
    if (element.name)
        kit_print(source,
                  "typedef %s %s;\n"
                  "typedef char %s_must_have_the_size_given[sizeof(%s) == %zu ? 1 : -1];\n",
                  element.name, name, name, name, element.size);
    else if (element.size)
        kit_print(source, "typedef struct { %s words[%zu]; } %s;\n", scalars[element.type],
                  element.size / kit_type_size(element.type), name);
    else
        kit_print(source, "typedef %s %s;\n", scalars[element.type], name);

    const char *half = element.type == MC_F16 ? "f16" : element.type == MC_BF16 ? "bf16" : NULL;
    kit_print(source, "typedef %s %s_value;\n", half ? "float" : name, name);
    if (half)
        kit_print(source, "#define %s_load mc_%s_to_float\n#define %s_store mc_float_to_%s\n", name,
                  half, name, half);
    else
        kit_print(source, "#define %s_load(x) (x)\n#define %s_store(x) (x)\n", name, name);
}

static void write_element(const kit_recipe *recipe, const kit_ingredient *from, kit_buffer *source)
{
    const mc_element element = {from->type, from->number, from->texts[0], from->texts[1]};
    if (element.source && !is_declared_earlier(recipe, from))
        write_users_text(source, "source", element.source);
    write_types(source, from->name, element);
    write_trait(source, from->name, "BYTES", kit_element_size(element));
    write_trait(source, from->name, "IS_SCALAR", element.size == 0);
    write_trait(source, from->name, "IS_FLOAT", kit_type_is_float(element.type));
    write_trait(source, from->name, "IS_SIGNED", kit_type_is_signed_integer(element.type));
}

static void write_numbers(const kit_recipe *recipe, kit_buffer *source)
{
    for (size_t i = 0; i < recipe->count; i++) {
        const kit_ingredient *ingredient = &recipe->ingredients[i];
        if (ingredient->kind == KIT_NUMBER)
            kit_print(source, "#define %s %" PRIu64 "\n", ingredient->name, ingredient->number);
    }
}

static void write_declarations(const kit_recipe *recipe, kit_buffer *source)
{
    for (size_t i = 0; i < recipe->count; i++) {
        const kit_ingredient *ingredient = &recipe->ingredients[i];
        if (ingredient->kind == KIT_ELEMENT) {
            write_element(recipe, ingredient, source);
        } else if (ingredient->kind == KIT_FUNCTION) {
            kit_print(source, "MC_HOT_FUNCTION %s\n{\n", ingredient->name);
            write_users_text(source, "body", ingredient->texts[0]);
            kit_print(source, "}\n");
        }
    }
}

/* A user's macro, such as `count`, would rewrite the algorithm's text. So each is undefined again,
 * unless it was there before. A name that only looks like one, as in a comment, does no harm. */
static void write_macro_guards(const kit_recipe *recipe, bool restore, kit_buffer *source)
{
    for (size_t i = 0; i < 2 * recipe->count; i++) {
        const char *text = recipe->ingredients[i / 2].texts[i % 2];
        while (text && (text = strchr(text, '#'))) {
            char name[128];
            if (sscanf(text++, "# define %127[A-Za-z0-9_]", name) != 1 || isdigit(name[0]))
                continue;
            if (restore)
                kit_print(source, "#ifndef MC_HAD_%s\n#undef %s\n#endif\n", name, name);
            else
                kit_print(source, "#ifdef %s\n#define MC_HAD_%s\n#endif\n", name, name);
        }
    }
}

void kit_recipe_write(const kit_recipe *recipe, kit_buffer *source)
{
    kit_print(source, "#include <mc/kernel.h>\n");
    write_numbers(recipe, source);
    kit_print(source, "%s", kit_prelude_kernels);
    write_macro_guards(recipe, false, source);
    write_declarations(recipe, source);
    write_macro_guards(recipe, true, source);
    kit_print(source, "#line 1 \"<algorithm>\"\n%s", recipe->text);
}

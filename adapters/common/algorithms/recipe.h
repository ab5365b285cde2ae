/* A recipe says how to instantiate a kernel text. Writing one formats and allocates nothing, so
 * that a call whose program is cached stays cheap.
 *
 * The build embeds each algorithms/.../NAME.kernel.h, with the files that it includes in quotes, as
 *     extern const char kit_NAME_kernels[];
 * A program is <mc/kernel.h>, the recipe's numbers with the shape as MC_GROUP_SIZE and MC_ITEMS,
 * kernels/prelude.kernel.h, the other ingredients in order, and that text. The user's declarations
 * are among them, so every name at file scope starts with mc_ or MC_. The user's macros end before
 * the text. */
#ifndef KIT_ALGORITHMS_RECIPE_H
#define KIT_ALGORITHMS_RECIPE_H

#include "algorithms/shape.h"
#include "program/buffer.h"

enum { KIT_MAX_INGREDIENTS = 24 };

typedef enum { KIT_NUMBER, KIT_ELEMENT, KIT_FUNCTION } kit_ingredient_kind;

typedef struct {
    kit_ingredient_kind kind;
    mc_type type;
    uint64_t number;
    const char *name;     /* a literal */
    const char *texts[2]; /* the user's, or NULL */
} kit_ingredient;

typedef struct {
    const char *text;
    kit_shape shape;
    size_t count;
    kit_ingredient ingredients[KIT_MAX_INGREDIENTS];
} kit_recipe;

void kit_recipe_begin(kit_recipe *recipe, const char *text, kit_shape shape);

/* #define <name> <number> */
void kit_recipe_number(kit_recipe *recipe, const char *name, uint64_t number);

/* The element's declarations, unless an earlier one had the same, and for the name "mc_key":
 *     mc_key                the type in memory; uint16_t for MC_F16 and MC_BF16
 *     mc_key_value          the type to compute with; float for those two, else the same
 *     mc_key_load(stored), mc_key_store(value)   from one to the other
 *     MC_KEY_BYTES, MC_KEY_IS_FLOAT, MC_KEY_IS_SIGNED (an integer), MC_KEY_IS_SCALAR   for #if */
void kit_recipe_element(kit_recipe *recipe, const char *name, mc_element element);

/* An inlined function, such as "bool mc_before(mc_key_value a, mc_key_value b)", over a body. */
void kit_recipe_function(kit_recipe *recipe, const char *signature, const char *body);

/* Writes the program's source. */
void kit_recipe_write(const kit_recipe *recipe, kit_buffer *source);

#endif

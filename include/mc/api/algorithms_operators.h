/* What the device-wide algorithms are told to do: element types, operators, orders and predicates.
 * Each is a plain value, made by the functions here, that owns nothing. What it points to is read
 * during the algorithm's call only.
 *
 * A `body` is the text between a function's braces, in the C of mc/kernel.h. It is compiled into
 * the algorithm on first use, which needs MC_CAN_BUILD or mc_program_load, and kept for the life of
 * the process. A body sees MC_F16 and MC_BF16 items as float. Names that start with mc_ or MC_ are
 * reserved. */
#ifndef MC_API_ALGORITHMS_OPERATORS_H
#define MC_API_ALGORITHMS_OPERATORS_H

#include "types.h"

/* Elements */

/* The size of the largest user's type. */
#define MC_MAX_ELEMENT_BYTES 256

/* The type of an algorithm's items: a scalar, or a user's type. */
typedef struct {
    mc_type type;       /* of a scalar */
    size_t size;        /* of a user's type; 0 for a scalar */
    const char *name;   /* of a user's type; NULL for a scalar */
    const char *source; /* declarations and macros that bodies need, or NULL */
} mc_element;

/* A built-in type. */
MC_INLINE mc_element mc_scalar(mc_type type)
{
    mc_element element = {type, 0, NULL, NULL};
    return element;
}

/* The type `name`, of `size` bytes, which `source` declares along with any helpers. The build
 * fails if the device's compiler gives it another size. */
MC_INLINE mc_element mc_custom_element(const char *name, size_t size, const char *source)
{
    mc_element element = {MC_U8, size, name, source};
    return element;
}

/* Operators, for reductions and scans. Integer sums wrap. MC_F16 and MC_BF16 are combined as float
 * and rounded once, when stored. Min and max skip NaNs, and may give either of -0 and +0; their
 * identities are the type's extremes, which for floats are the infinities. */

/* The built-in operators, and one with a body. */
typedef enum { MC_OP_SUM, MC_OP_MIN, MC_OP_MAX, MC_OP_CUSTOM } mc_op_kind;

/* An operator and its types. */
typedef struct {
    mc_op_kind kind;
    mc_type input;      /* of the items, when `element` is a scalar */
    mc_element element; /* of the accumulator and the results */
    const char *body;
    const void *identity;
} mc_op;

/* mc_sum, mc_min or mc_max, chosen by `kind`. */
MC_INLINE mc_op mc_builtin_op(mc_op_kind kind, mc_type type)
{
    mc_op op = {kind, type, mc_scalar(type), NULL, NULL};
    return op;
}

/* Adds items of `type`, in that type. See mc_widen for a wider sum. */
MC_INLINE mc_op mc_sum(mc_type type)
{
    return mc_builtin_op(MC_OP_SUM, type);
}

/* Takes the lesser of two items. */
MC_INLINE mc_op mc_min(mc_type type)
{
    return mc_builtin_op(MC_OP_MIN, type);
}

/* Takes the greater of two items. */
MC_INLINE mc_op mc_max(mc_type type)
{
    return mc_builtin_op(MC_OP_MAX, type);
}

/* `body` combines `a` with the later `b`, as in "return a * b;". It must be associative, need not
 * commute, and sees only items, the initial value and its own results. `identity` is one element
 * in host memory: the result for no items, and the start of an exclusive scan. */
MC_INLINE mc_op mc_custom_op(mc_element element, const char *body, const void *identity)
{
    mc_op op = {MC_OP_CUSTOM, element.type, element, body, identity};
    return op;
}

/* `op`, over a scalar, with each item first converted to `accumulator`, which is also the type of
 * the results. It is no narrower than the items, and is floating if they are. */
MC_INLINE mc_op mc_widen(mc_op op, mc_type accumulator)
{
    op.element.type = accumulator;
    return op;
}

/* Orders, for sorts and merges. Ascending, -0 equals +0, and all NaNs are equal and come after
 * +inf. Descending reverses that, so NaNs come first. Equal keys always keep their order. */

/* An order and the type of its keys. */
typedef struct {
    mc_element element;
    bool descending;
    bool has_bit_range;
    uint32_t begin_bit, end_bit;
    const char *body; /* NULL for the order of a scalar */
} mc_order;

/* The least key first. */
MC_INLINE mc_order mc_ascending(mc_type type)
{
    mc_order order = {mc_scalar(type), false, false, 0, 0, NULL};
    return order;
}

/* The greatest key first. */
MC_INLINE mc_order mc_descending(mc_type type)
{
    mc_order order = {mc_scalar(type), true, false, 0, 0, NULL};
    return order;
}

/* `order`, built in, on just the bits from `begin_bit` up to but not including `end_bit`. They are
 * bits of the key's rank: an unsigned key itself, a signed one with its sign flipped, and a float
 * with its sign flipped or, if negative, every bit; -0 ranks as +0, and a NaN as all ones. */
MC_INLINE mc_order mc_bit_range(mc_order order, uint32_t begin_bit, uint32_t end_bit)
{
    order.has_bit_range = true;
    order.begin_bit = begin_bit;
    order.end_bit = end_bit;
    return order;
}

/* `body` says whether `a` goes strictly before `b`, as in "return a.age < b.age;". If that is no
 * strict weak order the results are unspecified, but nothing outside the arrays is touched. */
MC_INLINE mc_order mc_custom_order(mc_element element, const char *body)
{
    mc_order order = {element, false, false, 0, 0, body};
    return order;
}

/* Equalities, which divide keys into runs: a run goes on while each key equals the one before. */

/* An equality and the type of its keys. */
typedef struct {
    mc_element element;
    const char *body; /* NULL for C's == on a scalar: -0 equals +0, and a NaN equals nothing */
} mc_equality;

/* `body` says whether `a` equals the next key `b`. */
MC_INLINE mc_equality mc_custom_equal(mc_element element, const char *body)
{
    mc_equality equality = {element, body};
    return equality;
}

/* C's == on a scalar. */
MC_INLINE mc_equality mc_equal(mc_type type)
{
    return mc_custom_equal(mc_scalar(type), NULL);
}

/* Predicates and maps. Their bodies see the item `x`, its uint64_t position `i`, and `data`: an
 * MC_GLOBAL const void * to device memory that the algorithm does not write, or NULL. Values that
 * change between calls belong there, since each new text is a new build. A body may be evaluated
 * more than once for an item. */

/* A test of one item. */
typedef struct {
    mc_element element;
    const char *body;
    const void *data;
} mc_predicate;

/* `body` says whether `x` passes, as in "return x > *(MC_GLOBAL const float *)data;". */
MC_INLINE mc_predicate mc_custom_predicate(mc_element element, const char *body, const void *data)
{
    mc_predicate predicate = {element, body, data};
    return predicate;
}

/* A function from an item of one type to an item of another. */
typedef struct {
    mc_element from, to;
    const char *body;
    const void *data;
} mc_map;

/* `body` gives the result for `x`, as in "return x * x;". */
MC_INLINE mc_map mc_custom_map(mc_element from, mc_element to, const char *body, const void *data)
{
    mc_map map = {from, to, body, data};
    return map;
}

#endif

/* What the host knows about element types and operators. The arguments have been checked. */
#ifndef KIT_ALGORITHMS_ELEMENT_H
#define KIT_ALGORITHMS_ELEMENT_H

#include "kit.h"

static inline size_t kit_type_size(mc_type type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return sizes[type];
}

static inline bool kit_type_is_float(mc_type type)
{
    return type >= MC_F16;
}

static inline bool kit_type_is_signed_integer(mc_type type)
{
    return type == MC_I8 || type == MC_I16 || type == MC_I32 || type == MC_I64;
}

/* The unsigned integer of 1, 2, 4 or 8 bytes. */
static inline mc_type kit_unsigned_type(size_t size)
{
    return size == 1 ? MC_U8 : size == 2 ? MC_U16 : size == 4 ? MC_U32 : MC_U64;
}

static inline size_t kit_element_size(mc_element element)
{
    return element.size ? element.size : kit_type_size(element.type);
}

/* The element that an operator reads. */
static inline mc_element kit_op_input(mc_op op)
{
    op.element.type = op.input;
    return op.element;
}

/* The widest word, up to 8 bytes, that divides a size and some addresses, all or-ed together. */
static inline size_t kit_word_size(uintptr_t size_and_addresses)
{
    return (size_t)1 << __builtin_ctzl(size_and_addresses | 8);
}

/* An element for items that are only moved: `size` bytes, as words that suit the or-ed addresses.
 * It has no name, and a size unless it is a single word. */
static inline mc_element kit_opaque_element(size_t size, uintptr_t addresses)
{
    size_t word = kit_word_size(size | addresses);
    return (mc_element){kit_unsigned_type(word), size == word ? 0 : size, NULL, NULL};
}

/* Stores the identity, as one `op.element`. */
void kit_op_identity(mc_op op, void *identity);

/* Read one host value of any alignment: an integer extended by its sign, or a float. */
uint64_t kit_read_integer(mc_type type, const void *value);
double kit_read_float(mc_type type, const void *value);

#endif

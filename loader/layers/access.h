/* Validation of the memory that a call touches. Each check rejects the call if the memory, which
 * the call knows as `name`, passes the end of its block, was freed, or is another device's. Memory
 * that this library never gave out is let through, unless kernels need it and certainly cannot
 * reach it. So is whatever the adapter refuses anyway. */
#ifndef LOADER_LAYERS_ACCESS_H
#define LOADER_LAYERS_ACCESS_H

#include "call.h"

/* For copies, fills and hints, whose driver deals with ordinary host memory itself. */
void access_bytes(call *self, const char *name, const void *start, size_t size);
void access_rows(call *self, const char *name, const void *start, size_t pitch, size_t width,
                 size_t height);

/* For bytes that the device of the call's last handle reads. */
void access_from_latest(call *self, const char *name, const void *start, size_t size);

/* For what kernels use: an array, or a pointer whose extent is unknown. That may be an end. */
void access_array(call *self, const char *name, const void *start, size_t count, size_t item_size);
void access_pointer(call *self, const char *name, const void *pointer);

/* These give 0 for what is no type. */
size_t type_size(mc_type type);
size_t element_size(const mc_element *element);
size_t operand_size(const mc_op *op);

static inline size_t saturated_product(size_t first, size_t second)
{
    size_t product;
    return __builtin_mul_overflow(first, second, &product) ? SIZE_MAX : product;
}

#endif

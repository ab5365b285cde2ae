/* What is behind a pointer. */
#ifndef CUDA_ALLOCATION_H
#define CUDA_ALLOCATION_H

#include "context.h"

typedef enum { MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_MANAGED, MEMORY_DEVICE } memory_type;

/* Needs a current context. Whatever the driver does not know is pageable. */
mc_status memory_type_of(const void *ptr, memory_type *type);

#endif

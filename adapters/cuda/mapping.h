/* What the rest of the adapter needs of virtual memory. */
#ifndef CUDA_MAPPING_H
#define CUDA_MAPPING_H

#include "context.h"

/* The unit in which the GPU maps memory, or 0 if it will not say. Needs no context. */
size_t mapping_page_bytes(const gpu_facts *gpu);

/* Lets `accessor` use the memory that `owner` has mapped, and will map. */
mc_status mapping_add_peer(mc_context *owner, const gpu_facts *accessor);

#endif

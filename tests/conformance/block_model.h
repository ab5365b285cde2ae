/* Checks the kernels of block_kernels.cu against plain serial C, wherever they run. */
#ifndef CONFORMANCE_BLOCK_MODEL_H
#define CONFORMANCE_BLOCK_MODEL_H

#include <stddef.h>
#include <stdint.h>

extern const char block_kernels[];

typedef struct {
    uint32_t width, items, group;
} block_shape;

typedef struct {
    const char *kernel;
    size_t groups, group_size;
    const uint32_t *in;
    uint32_t *out; /* starts as zeros */
    size_t in_bytes, out_bytes;
} block_launch;

typedef void block_runner(const block_launch *launch, void *data);

/* Both texts last until the next call. */
const char *block_options(block_shape shape);

/* Runs every kernel, on counts around the tile's edges. Gives the first difference, or NULL. */
const char *block_check(block_shape shape, unsigned seed, block_runner *run, void *data);

#endif

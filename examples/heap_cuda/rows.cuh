// Rows of many lengths. Each kernel has its own translation unit, and needs no -rdc.
#ifndef HEAP_CUDA_ROWS_CUH
#define HEAP_CUDA_ROWS_CUH

#include <mc/kernel.h>

// Any shape works. Blocks of 105 and of 117 threads each end in a partial warp.
#define MAKE_GRID 4, 3, 2
#define MAKE_BLOCK 7, 5, 3
#define FREE_GRID 11, 2, 1
#define FREE_BLOCK 13, 9, 1
#define ROW_COUNT 2500u

MC_FUNCTION uint32_t row_length(size_t row)
{
    return 1 + (uint32_t)(row * 37 % 200);
}

#endif

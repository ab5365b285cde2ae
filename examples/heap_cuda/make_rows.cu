#include "rows.cuh"

MC_KERNEL void make_rows(mc_heap_ref heap, uint32_t **rows)
{
    size_t row = mc_global_id(); // counts through all dimensions of the block and the grid
    if (row >= ROW_COUNT) return;
    uint32_t *values = (uint32_t *)mc_heap_malloc(heap, row_length(row) * sizeof *values);
    for (uint32_t i = 0; values && i < row_length(row); i++)
        values[i] = (uint32_t)row << 8 | i;
    rows[row] = values;
}

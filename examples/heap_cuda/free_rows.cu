#include "rows.cuh"

// Adds to `intact` the number of rows that are as make_rows left them.
MC_KERNEL void free_rows(mc_heap_ref heap, uint32_t **rows, uint32_t *intact)
{
    if (mc_global_id() >= ROW_COUNT) return;
    size_t row = ROW_COUNT - 1 - mc_global_id(); // any thread may free any block
    uint32_t *values = rows[row], same = 0;
    for (uint32_t i = 0; values && i < row_length(row); i++)
        same += values[i] == ((uint32_t)row << 8 | i);
    if (same == row_length(row)) atomicAdd(intact, 1u);
    mc_heap_free(heap, values);
}

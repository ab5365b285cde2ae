/* MC_BLOCK_RUN_DECODE(name, T, WIDTH, RUNS, ITEMS) expands a tile of runs, RUNS to a work-item.
 *
 *   uint32_t name_begin(storage, const T values[], const uint32_t lengths[], count)
 *   uint32_t name_window(storage, first, T items[], uint32_t places[])
 *
 * The first takes `count` runs, which may be empty, and returns the sum of their lengths, which
 * must be below 2^32. The second gives the tile of decoded items that starts at index `first`, and
 * returns how many are valid. `places` is NULL, or gets each item's index within its run. `storage`
 * holds the runs, and so is not free until the last window has been taken.
 */
#ifndef MC_KERNEL_BLOCK_RUN_DECODE_H
#define MC_KERNEL_BLOCK_RUN_DECODE_H

/* The last of the ascending `starts`, from `low` and before `high`, that is not above `index`. */
MC_PRIMITIVE uint32_t mc_find_run(MC_LOCAL const uint32_t *starts, uint32_t low, uint32_t high,
                                  uint32_t index)
{
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (starts[middle] <= index)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Run r covers the indices from starts[r] up to starts[r + 1]. Padding makes empty runs. */
#define MC_BLOCK_RUN_DECODE(name, T, WIDTH, RUNS, ITEMS) \
    MC_SCAN_STORAGE(name##_sums, uint32_t, WIDTH) \
    MC_TEAM_SCAN(name##_sums, uint32_t, MC_PLUS, WIDTH) \
\
    typedef struct { \
        T values[(WIDTH) * (RUNS)]; \
        uint32_t starts[(WIDTH) * (RUNS) + 1]; \
        name##_sums_storage sums; \
    } name##_storage; \
\
    MC_PRIMITIVE uint32_t name##_begin(MC_LOCAL name##_storage *storage, const T *values, \
                                       const uint32_t *lengths, uint32_t count) \
    { \
        uint32_t first = mc_blocked_index(WIDTH, RUNS, 0); \
        uint32_t length = 0, end; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (RUNS); i++) \
            if (first + i < count) length += lengths[i]; \
        uint32_t total = name##_sums_scan_value(&storage->sums, length, WIDTH, &end); \
        if (!first) storage->starts[0] = end = 0; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (RUNS); i++) { \
            if (first + i < count) { \
                storage->values[first + i] = values[i]; \
                end += lengths[i]; \
            } \
            storage->starts[first + i + 1] = end; \
        } \
        mc_team_sync(WIDTH); \
        return total; \
    } \
\
    MC_PRIMITIVE uint32_t name##_window(MC_LOCAL name##_storage *storage, uint32_t first, \
                                        T *items, uint32_t *places) \
    { \
        uint32_t total = storage->starts[(WIDTH) * (RUNS)]; \
        uint32_t count = mc_min_u32(total - mc_min_u32(first, total), (WIDTH) * (ITEMS)); \
        uint32_t run = 0; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) { \
            if (mc_blocked_index(WIDTH, ITEMS, i) >= count) continue; \
            uint32_t index = first + mc_blocked_index(WIDTH, ITEMS, i); \
            if (storage->starts[run + 1] <= index) \
                run = mc_find_run(storage->starts, run + 1, (WIDTH) * (RUNS), index); \
            items[i] = storage->values[run]; \
            if (places) places[i] = index - storage->starts[run]; \
        } \
        mc_team_sync(WIDTH); \
        return count; \
    }

#endif

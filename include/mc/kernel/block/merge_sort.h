/* MC_BLOCK_MERGE_SORT(name, K, V, LESS, WIDTH, ITEMS) and MC_WARP_MERGE_SORT: a stable sort of keys
 * K, and values V, by LESS(a, b), which is a strict weak order.
 *
 *   name_sort(storage, K keys[], V values[], count)
 *
 * `values` is NULL to sort keys alone; give K as V then. Items that are not valid stay as they are.
 * An odd ITEMS is the fastest on a GPU. The step that merges has no barrier, and serves by itself:
 *
 *   name_merge(MC_LOCAL const K *runs, middle, end, first, K keys[], uint32_t sources[])
 *
 * It merges the sorted runs before and from runs[middle], and gives the ITEMS results from index
 * `first`, or as many as come before `end`, each with the index in `runs` that it came from.
 */
#ifndef MC_KERNEL_BLOCK_MERGE_SORT_H
#define MC_KERNEL_BLOCK_MERGE_SORT_H

/* name_path searches the merge path: of the first `outputs` results, how many are the left run's.
 * Neither function reads outside the runs, even if LESS is no order. The steps select and do not
 * branch, so that a warp's lanes stay together. */
#define MC_MERGE_STEP(name, K, LESS, ITEMS) \
    MC_PRIMITIVE uint32_t name##_path(MC_LOCAL const K *runs, uint32_t middle, uint32_t end, \
                                      uint32_t outputs) \
    { \
        uint32_t low = outputs - mc_min_u32(outputs, end - middle); \
        uint32_t high = mc_min_u32(outputs, middle); \
        while (low < high) { \
            uint32_t taken = (low + high) / 2; \
            K left = runs[taken], right = runs[middle + outputs - 1 - taken]; \
            if (LESS(right, left)) \
                high = taken; \
            else \
                low = taken + 1; \
        } \
        return low; \
    } \
\
    MC_PRIMITIVE void name##_merge(MC_LOCAL const K *runs, uint32_t middle, uint32_t end, \
                                   uint32_t first, K *keys, uint32_t *sources) \
    { \
        if (first >= end) return; \
        uint32_t left = name##_path(runs, middle, end, first); \
        uint32_t right = middle + first - left; \
        K left_key = runs[mc_min_u32(left, end - 1)], \
          right_key = runs[mc_min_u32(right, end - 1)]; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) { \
            bool right_is_less = LESS(right_key, left_key); \
            bool from_right = (right < end) & ((left >= middle) | right_is_less); \
            if (first + i < end) keys[i] = from_right ? right_key : left_key; \
            sources[i] = from_right ? right : left; \
            K next = runs[mc_min_u32(sources[i] + 1, end - 1)]; \
            left += !from_right; \
            right += from_right; \
            left_key = from_right ? left_key : next; \
            right_key = from_right ? next : right_key; \
        } \
    }

/* The sorts of one work-item's valid items. Exchanges of neighbours keep items in
 * registers, but their number grows with the square, so a team of one merges instead. */
#define MC_ITEM_SORT(name, K, V, LESS, WIDTH, ITEMS) \
    MC_PRIMITIVE void name##_sort_by_exchanges(K *keys, V *values, uint32_t count) \
    { \
        MC_UNROLL \
        for (uint32_t round = 0; round < (ITEMS); round++) { \
            MC_UNROLL \
            for (uint32_t i = round % 2; i + 1 < (ITEMS); i += 2) { \
                uint32_t index = mc_blocked_index(WIDTH, ITEMS, i + 1); \
                K first = keys[i], second = keys[i + 1]; \
                bool swap = mc_is_valid(index, count, (WIDTH) * (ITEMS)) && LESS(second, first); \
                keys[i] = swap ? second : first; \
                keys[i + 1] = swap ? first : second; \
                if (!values || !swap) continue; \
                V value = values[i]; \
                values[i] = values[i + 1]; \
                values[i + 1] = value; \
            } \
        } \
    } \
\
    MC_PRIMITIVE void name##_merge_in_place(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                            uint32_t start, uint32_t middle, uint32_t end) \
    { \
        for (uint32_t i = start; i < middle; i++) { \
            storage->shared.keys[i] = keys[i]; \
            if (values) storage->lone_values[i] = values[i]; \
        } \
        for (uint32_t i = start, left = start, right = middle; left < middle; i++) { \
            K left_key = storage->shared.keys[left]; \
            bool from_right = right < end && LESS(keys[right], left_key); \
            keys[i] = from_right ? keys[right] : left_key; \
            if (values) values[i] = from_right ? values[right] : storage->lone_values[left]; \
            right += from_right; \
            left += !from_right; \
        } \
    } \
\
    MC_PRIMITIVE void name##_sort_alone(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                        uint32_t count) \
    { \
        for (uint32_t run = 1; run < count; run *= 2) \
            for (uint32_t start = 0; start + run < count; start += 2 * run) \
                name##_merge_in_place(storage, keys, values, start, start + run, \
                                      mc_min_u32(start + 2 * run, count)); \
    }

/* Each round merges pairs of runs, of `holders` work-items each. Logical warps that meet at
 * barriers must all go through every round; any other team stops when one run has all its items. */
#define MC_BLOCK_MERGE_SORT(name, K, V, LESS, WIDTH, ITEMS) \
    typedef struct { \
        union { \
            K keys[(WIDTH) * (ITEMS)]; \
            V values[(WIDTH) * (ITEMS)]; \
        } shared; \
        V lone_values[(WIDTH) == 1 ? (ITEMS) : 1]; \
    } name##_storage; \
\
    MC_MERGE_STEP(name, K, LESS, ITEMS) \
    MC_ITEM_SORT(name, K, V, LESS, WIDTH, ITEMS) \
\
    MC_PRIMITIVE void name##_round(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                   uint32_t count, uint32_t holders) \
    { \
        uint32_t first = mc_blocked_index(WIDTH, ITEMS, 0); \
        uint32_t start = (mc_team_rank(WIDTH) & ~(2 * holders - 1)) * (ITEMS); \
        uint32_t end = mc_min_u32(2 * holders * (ITEMS), count - mc_min_u32(start, count)); \
        uint32_t sources[ITEMS]; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            storage->shared.keys[first + i] = keys[i]; \
        mc_team_sync(WIDTH); \
        name##_merge(storage->shared.keys + start, mc_min_u32(holders * (ITEMS), end), end, \
                     first - start, keys, sources); \
        mc_team_sync(WIDTH); \
        if (!values) return; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            storage->shared.values[first + i] = values[i]; \
        mc_team_sync(WIDTH); \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            if (first + i < count) values[i] = storage->shared.values[start + sources[i]]; \
        mc_team_sync(WIDTH); \
    } \
\
    MC_PRIMITIVE void name##_sort(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                  uint32_t count) \
    { \
        if ((WIDTH) == 1) { \
            name##_sort_alone(storage, keys, values, count); \
            return; \
        } \
        name##_sort_by_exchanges(keys, values, count); \
        uint32_t longest = (WIDTH) > 32 || MC_TEAM_IN_WARP(WIDTH) ? count : (WIDTH) * (ITEMS); \
        MC_PORT_KEEP_LOOP \
        for (uint32_t holders = 1; holders * (ITEMS) < longest; holders *= 2) \
            name##_round(storage, keys, values, count, holders); \
    }

#define MC_WARP_MERGE_SORT MC_BLOCK_MERGE_SORT

#endif

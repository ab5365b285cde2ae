/* MC_BLOCK_SEGMENTED_REDUCE(name, T, COMBINE, WIDTH) and MC_WARP_SEGMENTED_REDUCE.
 *
 *   T name_reduce(storage, T value, bool head)
 *
 * A segment starts at the team's first work-item and at each with `head`. Every work-item gets the
 * values of its whole segment, combined from left to right.
 */
#ifndef MC_KERNEL_BLOCK_SEGMENTS_H
#define MC_KERNEL_BLOCK_SEGMENTS_H

/* A span is a range of work-items: where the last segment in it starts, or 0 if none does, and the
 * values from there on. The span before a head so holds the previous segment's total. */
#define MC_BLOCK_SEGMENTED_REDUCE(name, T, COMBINE, WIDTH) \
    typedef struct { \
        T total; \
        uint32_t start; \
    } name##_span; \
\
    MC_PRIMITIVE name##_span name##_join(name##_span left, name##_span right) \
    { \
        if (right.start) return right; \
        left.total = COMBINE(left.total, right.total); \
        return left; \
    } \
\
    MC_SCAN_STORAGE(name##_spans, name##_span, WIDTH) \
    MC_TEAM_SCAN(name##_spans, name##_span, name##_join, WIDTH) \
\
    typedef union { \
        name##_spans_storage spans; \
        T totals[WIDTH]; \
    } name##_storage; \
\
    MC_PRIMITIVE T name##_reduce(MC_LOCAL name##_storage *storage, T value, bool head) \
    { \
        uint32_t rank = mc_team_rank(WIDTH); \
        name##_span own = {value, head ? rank : 0}, before; \
        name##_span last = name##_spans_scan_value(&storage->spans, own, WIDTH, &before); \
        if (!rank) storage->totals[last.start] = last.total; \
        if (own.start) storage->totals[before.start] = before.total; \
        mc_team_sync(WIDTH); \
        value = storage->totals[head || !rank ? rank : before.start]; \
        mc_team_sync(WIDTH); \
        return value; \
    }

#define MC_WARP_SEGMENTED_REDUCE MC_BLOCK_SEGMENTED_REDUCE

#endif

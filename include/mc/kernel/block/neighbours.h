/* Families in which items look at other work-items' items.
 *
 * MC_BLOCK_SHUFFLE(name, T, WIDTH, ITEMS) and MC_WARP_SHUFFLE
 *   T name_from(storage, T value, rank)   the value of work-item `rank` modulo WIDTH. One rank for
 *                                         all is a broadcast, and mine plus a constant a rotation.
 *   name_previous(storage, const T items[], T previous[])   for each item, the one before or after
 *   name_next(storage, const T items[], T next[])           it. The tile's ends meet.
 *
 * Below, `outside` is NULL, or points to the item before or after the valid ones. It is read only
 * by the work-item that holds that end of the tile.
 *
 * MC_BLOCK_DIFFERENCE(name, T, SUBTRACT, WIDTH, ITEMS), in place. An item with no neighbour stays.
 *   name_left(storage, T items[], count, const T *outside)    SUBTRACT(item, the one before)
 *   name_right(storage, T items[], count, const T *outside)   SUBTRACT(item, the one after)
 *
 * MC_BLOCK_DISCONTINUITY(name, T, SAME, WIDTH, ITEMS) flags where runs start or end, by
 * SAME(earlier, later). An item with no neighbour is flagged, and padding is not.
 *   name_heads(storage, const T items[], count, const T *outside, bool flags[])
 *   name_tails(storage, const T items[], count, const T *outside, bool flags[])
 */
#ifndef MC_KERNEL_BLOCK_NEIGHBOURS_H
#define MC_KERNEL_BLOCK_NEIGHBOURS_H

/* The loops run in the direction that lets `items` be the result as well. */
#define MC_BLOCK_SHUFFLE(name, T, WIDTH, ITEMS) \
    typedef struct { \
        T values[MC_TEAM_IN_WARP(WIDTH) ? 1 : (WIDTH)]; \
    } name##_storage; \
\
    MC_STRIP_SHUFFLE(name, T, WIDTH) \
\
    MC_PRIMITIVE T name##_from(MC_LOCAL name##_storage *storage, T value, uint32_t rank) \
    { \
        if ((WIDTH) == 1) return value; \
        if (MC_TEAM_IN_WARP(WIDTH)) return name##_shuffle(value, rank % (WIDTH), false); \
        storage->values[mc_team_rank(WIDTH)] = value; \
        mc_barrier(); \
        value = storage->values[rank % (WIDTH)]; \
        mc_barrier(); \
        return value; \
    } \
\
    MC_PRIMITIVE void name##_previous(MC_LOCAL name##_storage *storage, const T *items, \
                                      T *previous) \
    { \
        T first = name##_from(storage, items[(ITEMS)-1], mc_team_rank(WIDTH) + (WIDTH)-1); \
        MC_UNROLL \
        for (uint32_t i = (ITEMS)-1; i > 0; i--) \
            previous[i] = items[i - 1]; \
        previous[0] = first; \
    } \
\
    MC_PRIMITIVE void name##_next(MC_LOCAL name##_storage *storage, const T *items, T *next) \
    { \
        T last = name##_from(storage, items[0], mc_team_rank(WIDTH) + 1); \
        MC_UNROLL \
        for (uint32_t i = 1; i < (ITEMS); i++) \
            next[i - 1] = items[i]; \
        next[(ITEMS)-1] = last; \
    }

#define MC_WARP_SHUFFLE MC_BLOCK_SHUFFLE

/* name_look finds each item's neighbour on one side. name_pairs says whether item `i` is valid and
 * has such a neighbour. */
#define MC_TILE_NEIGHBOURS(name, T, WIDTH, ITEMS) \
    MC_BLOCK_SHUFFLE(name, T, WIDTH, ITEMS) \
\
    MC_PRIMITIVE bool name##_pairs(uint32_t i, uint32_t count, const T *outside, bool right) \
    { \
        uint32_t index = mc_blocked_index(WIDTH, ITEMS, i); \
        return mc_is_valid(index, count, (WIDTH) * (ITEMS)) && \
               (outside || index != (right ? count - 1 : 0)); \
    } \
\
    MC_PRIMITIVE void name##_look(MC_LOCAL name##_storage *storage, const T *items, \
                                  uint32_t count, const T *outside, bool right, T *neighbours) \
    { \
        if (right) \
            name##_next(storage, items, neighbours); \
        else \
            name##_previous(storage, items, neighbours); \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            if (outside && mc_blocked_index(WIDTH, ITEMS, i) == (right ? count - 1 : 0)) \
                neighbours[i] = *outside; \
    }

#define MC_BLOCK_DIFFERENCE(name, T, SUBTRACT, WIDTH, ITEMS) \
    MC_TILE_NEIGHBOURS(name, T, WIDTH, ITEMS) \
\
    MC_PRIMITIVE void name##_subtract(MC_LOCAL name##_storage *storage, T *items, uint32_t count, \
                                      const T *outside, bool right) \
    { \
        T neighbours[ITEMS]; \
        name##_look(storage, items, count, outside, right, neighbours); \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            if (name##_pairs(i, count, outside, right)) \
                items[i] = SUBTRACT(items[i], neighbours[i]); \
    } \
\
    MC_PRIMITIVE void name##_left(MC_LOCAL name##_storage *storage, T *items, uint32_t count, \
                                  const T *outside) \
    { \
        name##_subtract(storage, items, count, outside, false); \
    } \
\
    MC_PRIMITIVE void name##_right(MC_LOCAL name##_storage *storage, T *items, uint32_t count, \
                                   const T *outside) \
    { \
        name##_subtract(storage, items, count, outside, true); \
    }

#define MC_BLOCK_DISCONTINUITY(name, T, SAME, WIDTH, ITEMS) \
    MC_TILE_NEIGHBOURS(name, T, WIDTH, ITEMS) \
\
    MC_PRIMITIVE void name##_flag(MC_LOCAL name##_storage *storage, const T *items, \
                                  uint32_t count, const T *outside, bool right, bool *flags) \
    { \
        T neighbours[ITEMS]; \
        name##_look(storage, items, count, outside, right, neighbours); \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) { \
            if (name##_pairs(i, count, outside, right)) \
                flags[i] = \
                    !(right ? SAME(items[i], neighbours[i]) : SAME(neighbours[i], items[i])); \
            else \
                flags[i] = mc_blocked_index(WIDTH, ITEMS, i) < count; \
        } \
    } \
\
    MC_PRIMITIVE void name##_heads(MC_LOCAL name##_storage *storage, const T *items, \
                                   uint32_t count, const T *outside, bool *flags) \
    { \
        name##_flag(storage, items, count, outside, false, flags); \
    } \
\
    MC_PRIMITIVE void name##_tails(MC_LOCAL name##_storage *storage, const T *items, \
                                   uint32_t count, const T *outside, bool *flags) \
    { \
        name##_flag(storage, items, count, outside, true, flags); \
    }

#endif

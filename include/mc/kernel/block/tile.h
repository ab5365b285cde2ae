/* MC_BLOCK_TILE(name, T, WIDTH, ITEMS) and MC_WARP_TILE: moving a tile's items.
 *
 * Loads and stores touch only the valid items, in memory and in `items`. `from` and `to` point to
 * the tile's start. X is `blocked`, `striped` or `warp_striped`:
 *
 *   name_load(storage, MC_GLOBAL const T *from, count, T items[])   blocked, with neighbouring
 *   name_store(storage, MC_GLOBAL T *to, count, const T items[])    lanes on neighbouring addresses
 *   name_load_X(from, count, items), name_store_X(to, count, items) direct, with no barrier
 *
 * Exchanges, in place. A scatter sends each item to the index in `ranks`, or nowhere if that
 * is MC_NO_RANK. Items at indices to which nothing went become unspecified.
 *
 *   name_blocked_to_striped(storage, items), name_striped_to_blocked(storage, items)
 *   name_blocked_to_warp_striped(storage, items), name_warp_striped_to_blocked(storage, items)
 *   name_scatter_to_X(storage, items, const uint32_t ranks[])
 */
#ifndef MC_KERNEL_BLOCK_TILE_H
#define MC_KERNEL_BLOCK_TILE_H

#define MC_NO_RANK 0xffffffffu

/* The way through local memory, which other families take too. */
#define MC_TILE_STORAGE(name, T, WIDTH, ITEMS) \
    typedef struct { \
        T slots[MC_TILE_SLOTS(WIDTH, ITEMS)]; \
    } name##_storage; \
\
    MC_PRIMITIVE MC_LOCAL T *name##_slot(MC_LOCAL name##_storage *storage, uint32_t index) \
    { \
        return &storage->slots[MC_TILE_SLOT(index, WIDTH, ITEMS)]; \
    } \
\
    MC_PRIMITIVE void name##_take(MC_LOCAL name##_storage *storage, uint32_t count, T *items, \
                                  mc_arrangement to) \
    { \
        mc_team_sync(WIDTH); \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_VISITED(WIDTH, ITEMS, count); i++) { \
            uint32_t index = mc_arranged_index(to, WIDTH, ITEMS, i); \
            if (mc_is_valid(index, count, (WIDTH) * (ITEMS))) \
                items[i] = *name##_slot(storage, index); \
        } \
        mc_team_sync(WIDTH); \
    } \
\
    MC_PRIMITIVE void name##_scatter(MC_LOCAL name##_storage *storage, T *items, \
                                     const uint32_t *ranks, mc_arrangement to) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            if (ranks[i] != MC_NO_RANK) *name##_slot(storage, ranks[i]) = items[i]; \
        name##_take(storage, (WIDTH) * (ITEMS), items, to); \
    }

/* An address is the first item's and a constant, which a GPU folds into the instruction. */
#define MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, X, ARRANGEMENT) \
    MC_PRIMITIVE void name##_load_##X(MC_GLOBAL const T *from, uint32_t count, T *items) \
    { \
        uint32_t first = mc_##X##_index(WIDTH, ITEMS, 0); \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_VISITED(WIDTH, ITEMS, count); i++) { \
            uint32_t index = mc_##X##_index(WIDTH, ITEMS, i); \
            if (mc_is_valid(index, count, (WIDTH) * (ITEMS))) \
                items[i] = from[first + (size_t)(index - first)]; \
        } \
    } \
\
    MC_PRIMITIVE void name##_store_##X(MC_GLOBAL T *to, uint32_t count, const T *items) \
    { \
        uint32_t first = mc_##X##_index(WIDTH, ITEMS, 0); \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_VISITED(WIDTH, ITEMS, count); i++) { \
            uint32_t index = mc_##X##_index(WIDTH, ITEMS, i); \
            if (mc_is_valid(index, count, (WIDTH) * (ITEMS))) \
                to[first + (size_t)(index - first)] = items[i]; \
        } \
    } \
\
    MC_PRIMITIVE void name##_scatter_to_##X(MC_LOCAL name##_storage *storage, T *items, \
                                            const uint32_t *ranks) \
    { \
        name##_scatter(storage, items, ranks, ARRANGEMENT); \
    }

#define MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, X_TO_Y, FROM, TO) \
    MC_PRIMITIVE void name##_##X_TO_Y(MC_LOCAL name##_storage *storage, T *items) \
    { \
        if ((WIDTH) == 1 || (ITEMS) == 1) return; \
        name##_put(storage, items, FROM); \
        name##_take(storage, (WIDTH) * (ITEMS), items, TO); \
    }

#define MC_BLOCK_TILE(name, T, WIDTH, ITEMS) \
    MC_TILE_STORAGE(name, T, WIDTH, ITEMS) \
\
    MC_PRIMITIVE void name##_put(MC_LOCAL name##_storage *storage, const T *items, \
                                 mc_arrangement from) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            *name##_slot(storage, mc_arranged_index(from, WIDTH, ITEMS, i)) = items[i]; \
    } \
\
    MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, blocked, MC_BLOCKED) \
    MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, striped, MC_STRIPED) \
    MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, warp_striped, MC_WARP_STRIPED) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, blocked_to_striped, MC_BLOCKED, MC_STRIPED) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, striped_to_blocked, MC_STRIPED, MC_BLOCKED) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, blocked_to_warp_striped, MC_BLOCKED, MC_WARP_STRIPED) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, warp_striped_to_blocked, MC_WARP_STRIPED, MC_BLOCKED) \
\
    MC_PRIMITIVE void name##_load(MC_LOCAL name##_storage *storage, MC_GLOBAL const T *from, \
                                  uint32_t count, T *items) \
    { \
        if ((WIDTH) == 1 || (ITEMS) == 1) { \
            name##_load_blocked(from, count, items); \
            return; \
        } \
        T striped[ITEMS]; \
        name##_load_striped(from, count, striped); \
        name##_put(storage, striped, MC_STRIPED); \
        name##_take(storage, count, items, MC_BLOCKED); \
    } \
\
    MC_PRIMITIVE void name##_store(MC_LOCAL name##_storage *storage, MC_GLOBAL T *to, \
                                   uint32_t count, const T *items) \
    { \
        if ((WIDTH) == 1 || (ITEMS) == 1) { \
            name##_store_blocked(to, count, items); \
            return; \
        } \
        T striped[ITEMS]; \
        name##_put(storage, items, MC_BLOCKED); \
        name##_take(storage, (WIDTH) * (ITEMS), striped, MC_STRIPED); \
        name##_store_striped(to, count, striped); \
    }

#define MC_WARP_TILE MC_BLOCK_TILE

#endif

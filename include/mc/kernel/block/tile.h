/* MC_BLOCK_TILE(name, T, WIDTH, ITEMS) and MC_WARP_TILE: moving a tile's items.
 *
 * Loads and stores touch only the valid items, in memory and in `items`. `from` and `to` point to
 * the tile's start. X is `blocked`, `striped` or `warp_striped`:
 *
 *   name_load(storage, MC_GLOBAL const T *from, count, T items[])   blocked, with neighbouring
 *   name_store(storage, MC_GLOBAL T *to, count, const T items[])    lanes on neighbouring addresses
 *   name_load_X(from, count, items), name_store_X(to, count, items) direct, with no barrier
 *
 * Exchanges, in place. A scatter sends each valid item to the index in `ranks`, or nowhere if that
 * is MC_NO_RANK. Items at indices to which nothing went become unspecified.
 *
 *   name_blocked_to_striped(storage, items), name_striped_to_blocked(storage, items)
 *   name_blocked_to_warp_striped(storage, items), name_warp_striped_to_blocked(storage, items)
 *   name_scatter_to_X(storage, items, const uint32_t ranks[])
 */
#ifndef MC_KERNEL_BLOCK_TILE_H
#define MC_KERNEL_BLOCK_TILE_H

#define MC_NO_RANK 0xffffffffu

#define MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, X) \
    MC_PRIMITIVE void name##_load_##X(MC_GLOBAL const T *from, uint32_t count, T *items) \
    { \
        uint32_t first = mc_##X##_index(WIDTH, ITEMS, 0); \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) { \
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
        for (uint32_t i = 0; i < (ITEMS); i++) { \
            uint32_t index = mc_##X##_index(WIDTH, ITEMS, i); \
            if (mc_is_valid(index, count, (WIDTH) * (ITEMS))) \
                to[first + (size_t)(index - first)] = items[i]; \
        } \
    } \
\
    MC_PRIMITIVE void name##_put_##X(MC_LOCAL name##_storage *storage, const T *items) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            *name##_slot(storage, mc_##X##_index(WIDTH, ITEMS, i)) = items[i]; \
        mc_team_sync(WIDTH); \
    } \
\
    MC_PRIMITIVE void name##_take_##X(MC_LOCAL name##_storage *storage, uint32_t count, T *items) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) { \
            uint32_t index = mc_##X##_index(WIDTH, ITEMS, i); \
            if (mc_is_valid(index, count, (WIDTH) * (ITEMS))) \
                items[i] = *name##_slot(storage, index); \
        } \
        mc_team_sync(WIDTH); \
    } \
\
    MC_PRIMITIVE void name##_scatter_to_##X(MC_LOCAL name##_storage *storage, T *items, \
                                            const uint32_t *ranks) \
    { \
        name##_put_ranked(storage, items, ranks); \
        name##_take_##X(storage, (WIDTH) * (ITEMS), items); \
    }

#define MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, X, Y) \
    MC_PRIMITIVE void name##_##X##_to_##Y(MC_LOCAL name##_storage *storage, T *items) \
    { \
        if ((WIDTH) == 1 || (ITEMS) == 1) return; \
        name##_put_##X(storage, items); \
        name##_take_##Y(storage, (WIDTH) * (ITEMS), items); \
    }

#define MC_BLOCK_TILE(name, T, WIDTH, ITEMS) \
    typedef struct { \
        T slots[MC_TILE_SLOTS(WIDTH, ITEMS)]; \
    } name##_storage; \
\
    MC_PRIMITIVE MC_LOCAL T *name##_slot(MC_LOCAL name##_storage *storage, uint32_t index) \
    { \
        return &storage->slots[MC_TILE_SLOT(index, WIDTH, ITEMS)]; \
    } \
\
    MC_PRIMITIVE void name##_put_ranked(MC_LOCAL name##_storage *storage, const T *items, \
                                        const uint32_t *ranks) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            if (ranks[i] != MC_NO_RANK) *name##_slot(storage, ranks[i]) = items[i]; \
        mc_team_sync(WIDTH); \
    } \
\
    MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, blocked) \
    MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, striped) \
    MC_TILE_ARRANGEMENT(name, T, WIDTH, ITEMS, warp_striped) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, blocked, striped) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, striped, blocked) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, blocked, warp_striped) \
    MC_TILE_EXCHANGE(name, T, WIDTH, ITEMS, warp_striped, blocked) \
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
        name##_put_striped(storage, striped); \
        name##_take_blocked(storage, count, items); \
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
        name##_put_blocked(storage, items); \
        name##_take_striped(storage, (WIDTH) * (ITEMS), striped); \
        name##_store_striped(to, count, striped); \
    }

#define MC_WARP_TILE MC_BLOCK_TILE

#endif

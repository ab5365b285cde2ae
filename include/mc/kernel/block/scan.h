/* MC_BLOCK_SCAN(name, T, COMBINE, WIDTH, ITEMS) and MC_WARP_SCAN: reductions and scans.
 *
 * COMBINE(a, b) is a function or macro that must be associative. It need not commute, and needs no
 * identity. The order of operations depends only on WIDTH, ITEMS, `count` and the kind of device.
 * Every work-item gets the returned total. That of no items is unspecified, or the initial value.
 *
 *   T name_reduce(storage, const T items[], count)
 *   T name_inclusive(storage, T items[], count)                 in place
 *   T name_inclusive_from(storage, T items[], count, T initial) these two return `initial` combined
 *   T name_exclusive(storage, T items[], count, T initial)      with the tile: the next tile's
 *
 * With one value for each of the first `holders` work-items:
 *
 *   T name_reduce_value(storage, T value, holders)
 *   T name_scan_value(storage, T value, holders, T *before)     unspecified *before for the first
 *
 * A scan in two steps, for an initial value that is found from the tile's total:
 *
 *   T name_begin(storage, const T items[], count, T *before)
 *   void name_finish_inclusive(T items[], count, T before, bool has_initial, T initial)
 *   void name_finish_exclusive(T items[], count, T before, T initial)
 */
#ifndef MC_KERNEL_BLOCK_SCAN_H
#define MC_KERNEL_BLOCK_SCAN_H

/* Without shuffles, `values` has a row for each strip, and a spare slot keeps rows in other banks.
 */
#define MC_SCAN_STORAGE(name, T, WIDTH) \
    typedef struct { \
        T totals[MC_TEAM_STRIPS(WIDTH)]; \
        T values[MC_TEAM_SHUFFLES(WIDTH) ? 1 : (WIDTH) + (WIDTH) / 32]; \
    } name##_storage;

/* Scans one value per work-item: each strip by itself, and then the strips' totals. */
#define MC_TEAM_SCAN(name, T, COMBINE, WIDTH) \
    MC_STRIP_SHUFFLE(name, T, WIDTH) \
\
    MC_PRIMITIVE T name##_scan_lanes(T value, uint32_t holders) \
    { \
        uint32_t rank = mc_team_rank(WIDTH); \
        MC_UNROLL \
        for (uint32_t distance = 1; distance < 32; distance *= 2) { \
            if (distance >= (WIDTH)) break; \
            T earlier = name##_shuffle(value, distance, true); \
            if (rank % 32 >= distance && rank < holders) value = COMBINE(earlier, value); \
        } \
        return value; \
    } \
\
    MC_PRIMITIVE void name##_scan_row(MC_LOCAL name##_storage *storage, uint32_t strip, \
                                      uint32_t holders) \
    { \
        MC_LOCAL T *row = storage->values + strip * 33; \
        T total = row[0]; \
        for (uint32_t i = 1; i < mc_min_u32(32, holders - strip * 32); i++) { \
            T next = row[i]; \
            row[i] = total; \
            total = COMBINE(total, next); \
        } \
        storage->totals[strip] = total; \
    } \
\
    MC_PRIMITIVE T name##_join_strips(MC_LOCAL name##_storage *storage, uint32_t holders, \
                                      T *before) \
    { \
        uint32_t rank = mc_team_rank(WIDTH); \
        T total = storage->totals[0]; \
        T earlier = total; \
        MC_UNROLL \
        for (uint32_t strip = 1; strip < MC_TEAM_STRIPS(WIDTH); strip++) { \
            if (strip == rank / 32) earlier = total; \
            if (strip * 32 >= holders) continue; \
            T next = storage->totals[strip]; \
            total = COMBINE(total, next); \
        } \
        if (before && rank >= 32 && rank < holders) \
            *before = rank % 32 ? COMBINE(earlier, *before) : earlier; \
        return total; \
    } \
\
    MC_PRIMITIVE T name##_scan_value(MC_LOCAL name##_storage *storage, T value, uint32_t holders, \
                                     T *before) \
    { \
        uint32_t rank = mc_team_rank(WIDTH); \
        if (before) *before = value; \
        if ((WIDTH) == 1) return value; \
        if (MC_TEAM_SHUFFLES(WIDTH)) { \
            value = name##_scan_lanes(value, holders); \
            if (before) *before = name##_shuffle(value, 1, true); \
            if (MC_TEAM_IN_WARP(WIDTH)) \
                return name##_shuffle(value, (holders - 1) % (WIDTH), false); \
            if (rank + 1 == mc_min_u32(holders, rank / 32 * 32 + 32)) \
                storage->totals[rank / 32] = value; \
            mc_barrier(); \
        } else { \
            storage->values[rank + rank / 32] = value; \
            mc_barrier(); \
            if (rank * 32 < holders) name##_scan_row(storage, rank, holders); \
            mc_barrier(); \
            if (before) *before = storage->values[rank + rank / 32]; \
        } \
        T total = name##_join_strips(storage, holders, before); \
        mc_barrier(); \
        return total; \
    } \
\
    MC_PRIMITIVE T name##_reduce_value(MC_LOCAL name##_storage *storage, T value, \
                                       uint32_t holders) \
    { \
        return name##_scan_value(storage, value, holders, (T *)0); \
    }

/* What a work-item does with its own items. */
#define MC_ITEM_SCAN(name, T, COMBINE, WIDTH, ITEMS) \
    MC_PRIMITIVE bool name##_holds(uint32_t i, uint32_t count) \
    { \
        return mc_is_valid(mc_blocked_index(WIDTH, ITEMS, i), count, (WIDTH) * (ITEMS)); \
    } \
\
    MC_PRIMITIVE T name##_fold(const T *items, uint32_t count) \
    { \
        T total = items[0]; \
        MC_UNROLL \
        for (uint32_t i = 1; i < MC_VISITED(WIDTH, ITEMS, count); i++) \
            if (name##_holds(i, count)) total = COMBINE(total, items[i]); \
        return total; \
    } \
\
    MC_PRIMITIVE T name##_sweep_inclusive(T *items, uint32_t count, bool carries, T carry) \
    { \
        if (!name##_holds(0, count)) return carry; \
        items[0] = carry = carries ? COMBINE(carry, items[0]) : items[0]; \
        MC_UNROLL \
        for (uint32_t i = 1; i < MC_VISITED(WIDTH, ITEMS, count); i++) \
            if (name##_holds(i, count)) items[i] = carry = COMBINE(carry, items[i]); \
        return carry; \
    } \
\
    MC_PRIMITIVE T name##_sweep_exclusive(T *items, uint32_t count, T carry) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_VISITED(WIDTH, ITEMS, count); i++) { \
            if (!name##_holds(i, count)) continue; \
            T next = COMBINE(carry, items[i]); \
            items[i] = carry; \
            carry = next; \
        } \
        return carry; \
    } \
\
    MC_PRIMITIVE T name##_carry(uint32_t count, T before, T initial) \
    { \
        return mc_team_rank(WIDTH) && name##_holds(0, count) ? COMBINE(initial, before) : initial; \
    }

#define MC_BLOCK_SCAN(name, T, COMBINE, WIDTH, ITEMS) \
    MC_SCAN_STORAGE(name, T, WIDTH) \
    MC_TEAM_SCAN(name, T, COMBINE, WIDTH) \
    MC_ITEM_SCAN(name, T, COMBINE, WIDTH, ITEMS) \
\
    MC_PRIMITIVE T name##_begin(MC_LOCAL name##_storage *storage, const T *items, uint32_t count, \
                                T *before) \
    { \
        uint32_t holders = (count + (ITEMS)-1) / (ITEMS); \
        return name##_scan_value(storage, name##_fold(items, count), holders, before); \
    } \
\
    MC_PRIMITIVE void name##_finish_inclusive(T *items, uint32_t count, T before, \
                                              bool has_initial, T initial) \
    { \
        if (has_initial) before = name##_carry(count, before, initial); \
        name##_sweep_inclusive(items, count, has_initial || mc_team_rank(WIDTH), before); \
    } \
\
    MC_PRIMITIVE void name##_finish_exclusive(T *items, uint32_t count, T before, T initial) \
    { \
        name##_sweep_exclusive(items, count, name##_carry(count, before, initial)); \
    } \
\
    MC_PRIMITIVE T name##_reduce(MC_LOCAL name##_storage *storage, const T *items, uint32_t count) \
    { \
        return name##_begin(storage, items, count, (T *)0); \
    } \
\
    MC_PRIMITIVE T name##_inclusive(MC_LOCAL name##_storage *storage, T *items, uint32_t count) \
    { \
        if ((WIDTH) == 1) return name##_sweep_inclusive(items, count, false, items[0]); \
        T before; \
        T total = name##_begin(storage, items, count, &before); \
        name##_finish_inclusive(items, count, before, false, before); \
        return total; \
    } \
\
    MC_PRIMITIVE T name##_inclusive_from(MC_LOCAL name##_storage *storage, T *items, \
                                         uint32_t count, T initial) \
    { \
        if ((WIDTH) == 1) return name##_sweep_inclusive(items, count, true, initial); \
        T before; \
        T total = name##_begin(storage, items, count, &before); \
        name##_finish_inclusive(items, count, before, true, initial); \
        return count ? COMBINE(initial, total) : initial; \
    } \
\
    MC_PRIMITIVE T name##_exclusive(MC_LOCAL name##_storage *storage, T *items, uint32_t count, \
                                    T initial) \
    { \
        if ((WIDTH) == 1) return name##_sweep_exclusive(items, count, initial); \
        T before; \
        T total = name##_begin(storage, items, count, &before); \
        name##_finish_exclusive(items, count, before, initial); \
        return count ? COMBINE(initial, total) : initial; \
    }

#define MC_WARP_SCAN MC_BLOCK_SCAN

#endif

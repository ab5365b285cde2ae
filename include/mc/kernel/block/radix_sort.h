/* MC_BLOCK_RADIX_SORT(name, K, V, BITS_OF, WIDTH, ITEMS): a stable sort of keys K, and values V.
 *
 *   name_sort(storage, K keys[], V values[], count, begin_bit, end_bit, bool descending)
 *   name_sort_to_striped(...)   the same, but leaves the items striped, ready to be stored
 *
 * BITS_OF(key) gives an unsigned integer, whose bits from begin_bit up to end_bit are compared.
 * `values` is NULL to sort keys alone; give K as V then. The padding stays at the tile's end.
 *
 * mc_bits_of_u32, mc_bits_of_i32 and mc_bits_of_f32, and the same with 64, are BITS_OF for the
 * built-in types.
 */
#ifndef MC_KERNEL_BLOCK_RADIX_SORT_H
#define MC_KERNEL_BLOCK_RADIX_SORT_H

/* BITS_OF for the built-in types. The 32-bit ones serve narrower keys too. -0 equals +0, and every
 * NaN comes after infinity. */
#define mc_bits_of_u32(key) ((uint32_t)(key))
#define mc_bits_of_u64(key) ((uint64_t)(key))
#define mc_bits_of_i32(key) ((uint32_t)(key) ^ 0x80000000u)
#define mc_bits_of_i64(key) ((uint64_t)(key) ^ 0x8000000000000000ul)

#define MC_BITS_OF_FLOAT(name, T, U, INFINITE) \
    MC_PRIMITIVE U name(T key) \
    { \
        union { \
            T key; \
            U bits; \
        } both = {key}; \
        U sign = ~(~(U)0 >> 1); \
        U magnitude = both.bits & ~sign; \
        if (magnitude > (INFINITE)) return ~(U)0; \
        return both.bits & sign ? sign - magnitude : sign + magnitude; \
    }

MC_BITS_OF_FLOAT(mc_bits_of_f32, float, uint32_t, 0x7f800000u)
#if MC_PORT_HAS_DOUBLE
MC_BITS_OF_FLOAT(mc_bits_of_f64, double, uint64_t, 0x7ff0000000000000ul)
#endif

#define MC_BLOCK_RADIX_SORT(name, K, V, BITS_OF, WIDTH, ITEMS) \
    MC_BLOCK_RADIX_RANK(name##_digits, 8, WIDTH, ITEMS) \
    MC_TILE_STORAGE(name##_keys, K, WIDTH, ITEMS) \
    MC_TILE_STORAGE(name##_values, V, WIDTH, ITEMS) \
\
    typedef union { \
        name##_digits_storage digits; \
        name##_keys_storage keys; \
        name##_values_storage values; \
    } name##_storage; \
\
    MC_PRIMITIVE void name##_move(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                  const uint32_t *ranks, mc_arrangement to) \
    { \
        name##_keys_scatter(&storage->keys, keys, ranks, to); \
        if (values) name##_values_scatter(&storage->values, values, ranks, to); \
    } \
\
    MC_PRIMITIVE void name##_sort_to(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                     uint32_t count, uint32_t begin_bit, uint32_t end_bit, \
                                     bool descending, mc_arrangement to) \
    { \
        uint32_t digits[ITEMS], ranks[ITEMS]; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            ranks[i] = mc_blocked_index(WIDTH, ITEMS, i); \
        MC_PORT_KEEP_LOOP \
        for (uint32_t bit = begin_bit; bit < end_bit; bit += 8) { \
            name##_move(storage, keys, values, ranks, MC_WARP_STRIPED); \
            uint32_t mask = mc_low_bits(mc_min_u32(8, end_bit - bit)); \
            MC_UNROLL \
            for (uint32_t i = 0; i < (ITEMS); i++) \
                if (mc_is_valid(mc_warp_striped_index(WIDTH, ITEMS, i), count, (WIDTH) * (ITEMS))) \
                    digits[i] = \
                        ((uint32_t)(BITS_OF(keys[i]) >> bit) ^ (descending ? mask : 0)) & mask; \
            name##_digits_rank(&storage->digits, digits, count, ranks, (MC_LOCAL uint32_t *)0); \
        } \
        name##_move(storage, keys, values, ranks, to); \
    } \
\
    MC_PRIMITIVE void name##_sort(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                  uint32_t count, uint32_t begin_bit, uint32_t end_bit, \
                                  bool descending) \
    { \
        name##_sort_to(storage, keys, values, count, begin_bit, end_bit, descending, MC_BLOCKED); \
    } \
\
    MC_PRIMITIVE void name##_sort_to_striped(MC_LOCAL name##_storage *storage, K *keys, V *values, \
                                             uint32_t count, uint32_t begin_bit, uint32_t end_bit, \
                                             bool descending) \
    { \
        name##_sort_to(storage, keys, values, count, begin_bit, end_bit, descending, MC_STRIPED); \
    }

#endif

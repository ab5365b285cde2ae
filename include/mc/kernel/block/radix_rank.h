/* MC_BLOCK_RADIX_RANK(name, BITS, WIDTH, ITEMS): where each item goes in a stable sort by one digit
 * of 1 to 8 bits.
 *
 *   name_rank(storage, const uint32_t digits[], count, uint32_t ranks[], MC_LOCAL uint32_t *starts)
 *
 * Items are warp-striped. One that is not valid has its own index as its rank. `starts` is NULL, or
 * has 2^BITS + 1 slots outside `storage`, which get each digit's first rank and then `count`.
 */
#ifndef MC_KERNEL_BLOCK_RADIX_RANK_H
#define MC_KERNEL_BLOCK_RADIX_RANK_H

/* Those of `lanes` that have this lane's digit. A vote for each bit takes the same time for any
 * digits, where the match instruction takes a turn for each distinct one. */
MC_PRIMITIVE uint32_t mc_digit_peers(uint32_t lanes, uint32_t digit, uint32_t bits)
{
    uint32_t peers = lanes;
    MC_UNROLL
    for (uint32_t bit = 0; bit < bits; bit++)
        peers &= mc_port_match_bit(lanes, digit, 1u << bit);
    return peers;
}

/* Counts one digit for each lane of a strip, and gives how many came before this lane's. */
MC_PRIMITIVE uint32_t mc_count_digit(MC_LOCAL uint32_t *counters, uint32_t digit, uint32_t bits,
                                     uint32_t width)
{
    if (width == 1) return counters[digit]++;
    uint32_t lanes = mc_strip_lanes(width);
    /* For votes under a mask that is no constant, ptxas 13.0 runs out of predicates on sm_90. */
    uint32_t peers = width % 32 ? mc_port_match(lanes, digit) : mc_digit_peers(lanes, digit, bits);
    uint32_t before = counters[digit] + mc_lane_rank(peers);
    mc_port_sync(lanes);
    if (peers >> mc_port_lane() == 1) counters[digit] = before + 1;
    mc_port_sync(lanes);
    return before;
}

/* The same for strips that cannot vote. Each slot holds a digit, and gets the count before it. */
MC_PRIMITIVE void mc_count_digits_in_turn(MC_LOCAL uint32_t *counters, MC_LOCAL uint32_t *slots,
                                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        slots[i] = counters[slots[i]]++;
}

#define MC_DIGITS_PER_ITEM(BITS, WIDTH) (((1 << (BITS)) + (WIDTH)-1) / (WIDTH))

/* Each strip counts its own digits in a row of `counters`. A scan in order of digit and then strip
 * turns the counters into first ranks. Padding takes the last digit, and so stays where it is. */
#define MC_BLOCK_RADIX_RANK(name, BITS, WIDTH, ITEMS) \
    MC_SCAN_STORAGE(name##_sums, uint32_t, WIDTH) \
    MC_TEAM_SCAN(name##_sums, uint32_t, MC_PLUS, WIDTH) \
\
    typedef struct { \
        uint32_t counters[MC_TEAM_STRIPS(WIDTH)][1 << (BITS)]; \
        uint32_t slots[MC_TEAM_SHUFFLES(WIDTH) ? 1 : (WIDTH) * (ITEMS)]; \
        name##_sums_storage sums; \
    } name##_storage; \
\
    MC_PRIMITIVE void name##_count(MC_LOCAL name##_storage *storage, const uint32_t *digits, \
                                   uint32_t *ranks) \
    { \
        uint32_t rank = mc_team_rank(WIDTH); \
        MC_LOCAL uint32_t *counters = storage->counters[rank / 32]; \
        MC_UNROLL \
        for (uint32_t digit = 0; digit < 1 << (BITS); digit += mc_strip_width(WIDTH)) \
            if (digit + rank % 32 < 1 << (BITS)) counters[digit + rank % 32] = 0; \
        if (MC_TEAM_SHUFFLES(WIDTH)) { \
            mc_port_sync(mc_strip_lanes(WIDTH)); \
            MC_UNROLL \
            for (uint32_t i = 0; i < (ITEMS); i++) \
                ranks[i] = mc_count_digit(counters, digits[i], BITS, WIDTH); \
            mc_team_sync(WIDTH); \
            return; \
        } \
        MC_LOCAL uint32_t *slots = storage->slots + rank * (ITEMS); \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            slots[i] = digits[i]; \
        mc_barrier(); \
        if (rank % 32 == 0) \
            mc_count_digits_in_turn(counters, slots, mc_strip_width(WIDTH) * (ITEMS)); \
        mc_barrier(); \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            ranks[i] = slots[i]; \
    } \
\
    MC_PRIMITIVE void name##_find_starts(MC_LOCAL name##_storage *storage, \
                                         MC_LOCAL uint32_t *starts) \
    { \
        uint32_t first = mc_team_rank(WIDTH) * MC_DIGITS_PER_ITEM(BITS, WIDTH); \
        uint32_t total = 0, start; \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_DIGITS_PER_ITEM(BITS, WIDTH); i++) { \
            if (first + i >= 1 << (BITS)) break; \
            MC_UNROLL \
            for (uint32_t strip = 0; strip < MC_TEAM_STRIPS(WIDTH); strip++) \
                total += storage->counters[strip][first + i]; \
        } \
        name##_sums_scan_value(&storage->sums, total, \
                               (WIDTH) < 1 << (BITS) ? (WIDTH) : 1 << (BITS), &start); \
        if (!first) start = 0; \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_DIGITS_PER_ITEM(BITS, WIDTH); i++) { \
            if (first + i >= 1 << (BITS)) break; \
            if (starts) starts[first + i] = start; \
            MC_UNROLL \
            for (uint32_t strip = 0; strip < MC_TEAM_STRIPS(WIDTH); strip++) { \
                uint32_t counted = storage->counters[strip][first + i]; \
                storage->counters[strip][first + i] = start; \
                start += counted; \
            } \
        } \
        mc_team_sync(WIDTH); \
    } \
\
    MC_PRIMITIVE void name##_rank(MC_LOCAL name##_storage *storage, const uint32_t *digits, \
                                  uint32_t count, uint32_t *ranks, MC_LOCAL uint32_t *starts) \
    { \
        uint32_t padded[ITEMS]; \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) { \
            bool valid = \
                mc_is_valid(mc_warp_striped_index(WIDTH, ITEMS, i), count, (WIDTH) * (ITEMS)); \
            padded[i] = valid ? digits[i] : (1u << (BITS)) - 1; \
        } \
        name##_count(storage, padded, ranks); \
        if (starts && !mc_team_rank(WIDTH)) starts[1 << (BITS)] = count; \
        name##_find_starts(storage, starts); \
        MC_UNROLL \
        for (uint32_t i = 0; i < (ITEMS); i++) \
            ranks[i] += storage->counters[mc_team_rank(WIDTH) / 32][padded[i]]; \
        mc_team_sync(WIDTH); \
    }

#endif

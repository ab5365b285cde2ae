/* For values that do not travel with their keys: their positions do, and fetch them afterwards. */
#include "shares.h"

MC_KERNEL void mc_number(MC_GLOBAL uint64_t *positions, uint64_t n, uint64_t share)
{
    uint64_t first = mc_share_begin(share);
    uint32_t count = mc_share_count(share, n);
    for (MC_MY_INDICES(i, count))
        positions[first + i] = first + i;
}

/* Positions count through `first` and then `second`. Runs of 2^`lane_bits` work-items share a value
 * of `words` words. After an inconsistent order or bad offsets, a position may be anything. */
MC_KERNEL void mc_gather(MC_GLOBAL mc_word *out, MC_GLOBAL const uint64_t *positions, uint64_t n,
                         uint64_t share, MC_GLOBAL const mc_word *first, uint64_t first_count,
                         MC_GLOBAL const mc_word *second, uint64_t total, uint64_t words,
                         uint32_t lane_bits)
{
    uint32_t rank = mc_team_rank(MC_GROUP_SIZE), lanes = MC_GROUP_SIZE == 1 ? 1 : 1u << lane_bits;
    uint64_t end = mc_share_begin(share) + mc_share_count(share, n);
    for (uint64_t i = mc_share_begin(share) + rank / lanes; i < end; i += MC_GROUP_SIZE / lanes) {
        uint64_t position = mc_smaller(positions[i], total - 1);
        MC_GLOBAL const mc_word *value = position < first_count
                                             ? first + position * words
                                             : second + (position - first_count) * words;
        for (uint64_t word = rank % lanes; word < words; word += lanes)
            out[i * words + word] = value[word];
    }
}

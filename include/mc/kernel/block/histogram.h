/* MC_BLOCK_HISTOGRAM(name, WIDTH, ITEMS) counts into `bins` counters in local memory.
 *
 *   name_clear(MC_LOCAL uint32_t *counters, bins)
 *   name_add(MC_LOCAL uint32_t *counters, bins, const uint32_t items[], count)
 *
 * An item is a bin's number; one that is `bins` or more is not counted. When a call returns, every
 * work-item may read every counter. Call mc_barrier() between such reads and the next call.
 */
#ifndef MC_KERNEL_BLOCK_HISTOGRAM_H
#define MC_KERNEL_BLOCK_HISTOGRAM_H

#define MC_BLOCK_HISTOGRAM(name, WIDTH, ITEMS) \
    MC_PRIMITIVE void name##_clear(MC_LOCAL uint32_t *counters, uint32_t bins) \
    { \
        for (uint32_t bin = mc_team_rank(WIDTH); bin < bins; bin += (WIDTH)) \
            counters[bin] = 0; \
        mc_team_sync(WIDTH); \
    } \
\
    MC_PRIMITIVE void name##_add(MC_LOCAL uint32_t *counters, uint32_t bins, \
                                 const uint32_t *items, uint32_t count) \
    { \
        MC_UNROLL \
        for (uint32_t i = 0; i < MC_VISITED(WIDTH, ITEMS, count); i++) { \
            if (mc_blocked_index(WIDTH, ITEMS, i) >= count || items[i] >= bins) continue; \
            if ((WIDTH) == 1) \
                counters[items[i]]++; \
            else \
                mc_port_local_add(&counters[items[i]], 1); \
        } \
        mc_team_sync(WIDTH); \
    }

#endif

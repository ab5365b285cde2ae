/* The radix sort. A survey finds the passes that are needed, and the others return at once, so the
 * host never waits for an answer. Where a group may wait for one that started earlier, a pass is
 * one sweep; elsewhere it is a count, a scan and a scatter over shares. */
#include "layout.h"

#include "items.h"
#include "rank.h"
#include "shares.h"

#include "passes.h"

#if defined(__CUDACC__) && MC_GROUP_SIZE > 1
#define MC_LOOKS_BACK 1
#else
#define MC_LOOKS_BACK 0
#endif

#if MC_GROUP_SIZE == 1
#include "scatter_serial.h"
#else
#include "look_back.h"
#include "scatter_tile.h"
#endif

/* The atomics order nothing: the next kernel reads the word. */
MC_PRIMITIVE void mc_report(MC_GLOBAL mc_radix_state *state, uint32_t findings)
{
    if (findings & ~mc_atomic_load(&state->findings)) mc_atomic_or(&state->findings, findings);
}

#if MC_LOOKS_BACK
#include "sweep.h"
#else
#include "count_and_scatter.h"
#endif

MC_KERNEL void mc_bring_back(MC_GLOBAL const mc_radix_state *state, MC_GLOBAL mc_key *keys,
                             MC_GLOBAL mc_value *values, MC_GLOBAL mc_key *spare_keys,
                             MC_GLOBAL mc_value *spare_values, uint64_t n, uint64_t share)
{
    if (!mc_items_are_spare(state->findings, MC_MOST_PASSES)) return;
    mc_items to = mc_items_at(keys, values, mc_share_begin(share));
    mc_items from = mc_items_at(spare_keys, spare_values, mc_share_begin(share));
    uint32_t count = mc_share_count(share, n);
    for (MC_MY_INDICES(i, count))
        mc_move_item(to, i, from, i);
}

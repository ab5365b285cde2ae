/* Item by item: a map, or with MC_IS_ADJACENT a function of each item and its neighbour, which is
 * the one on the right if `variant` is 1. A group takes one tile. */
#include "arguments.h"

#if MC_IS_ADJACENT
MC_HOT_FUNCTION mc_result mc_related(mc_source item, mc_source neighbour)
{
    return mc_result_store(mc_relate(mc_source_load(item), mc_source_load(neighbour)));
}

/* Each item is overwritten before its neighbour. `beside` has the neighbour across each border
 * between tiles. */
MC_HOT_FUNCTION void mc_relate_in_place(const mc_arguments *args, uint64_t begin, uint64_t end)
{
    MC_GLOBAL mc_source *items = (MC_GLOBAL mc_source *)args->out;
    MC_GLOBAL const mc_source *borders = (MC_GLOBAL const mc_source *)args->beside;
    if (args->variant) {
        for (uint64_t i = begin; i < end - 1; i++)
            items[i] = mc_related(items[i], items[i + 1]);
        if (end < args->n) items[end - 1] = mc_related(items[end - 1], borders[begin / MC_TILE]);
    } else {
        for (uint64_t i = end - 1; i > begin; i--)
            items[i] = mc_related(items[i], items[i - 1]);
        if (begin) items[begin] = mc_related(items[begin], borders[begin / MC_TILE - 1]);
    }
}
#endif

MC_HOT_FUNCTION mc_result mc_result_at(const mc_arguments *args, uint64_t i)
{
    MC_GLOBAL const mc_source *item = (MC_GLOBAL const mc_source *)args->in + i;
#if MC_IS_ADJACENT
    return mc_related(*item, item[args->variant ? 1 : -1]);
#else
    return mc_result_store(mc_map(mc_source_load(*item), i, args->data));
#endif
}

MC_KERNEL void mc_transform_tiles(MC_PARAMETERS)
{
    const mc_arguments args = MC_ARGUMENTS;
    MC_GLOBAL mc_result *results = (MC_GLOBAL mc_result *)out;
    uint64_t begin = mc_group_id() * MC_TILE, end = mc_smaller(begin + MC_TILE, n);
#if MC_IS_ADJACENT
    if (MC_IS_SERIAL && in == out) {
        mc_relate_in_place(&args, begin, end);
        return;
    }
    uint64_t alone = variant ? n - 1 : 0;
    if (mc_global_id() == 0) results[alone] = ((MC_GLOBAL const mc_source *)in)[alone];
    if (variant) end = mc_smaller(end, alone);
    if (!variant) begin = mc_larger(begin, 1);
#endif
    uint64_t next = begin + mc_local_id();
#if !MC_IS_SERIAL
    /* The output may be the input, so loads can overlap only if they all come first. */
    if (end - begin == MC_TILE) {
        mc_result own[MC_ITEMS];
        MC_UNROLL
        for (uint32_t i = 0; i < MC_ITEMS; i++)
            own[i] = mc_result_at(&args, next + i * MC_GROUP_SIZE);
        MC_UNROLL
        for (uint32_t i = 0; i < MC_ITEMS; i++)
            results[next + i * MC_GROUP_SIZE] = own[i];
        return;
    }
#endif
    for (; next < end; next += MC_GROUP_SIZE)
        results[next] = mc_result_at(&args, next);
}

/* Each group folds one part of the items into `scratch`. The policy has also defined
 * mc_finish(args, total), which one work-item calls with the state of all items. */
#include "fold.h"

/* Without `scratch`, the one part is the whole. */
MC_KERNEL void mc_fold_parts(MC_PARAMETERS)
{
    MC_LOCAL_STORAGE mc_storage storage;
    const mc_arguments args = MC_ARGUMENTS;
    /* A CPU takes the last part first, so that a sweep finds the first ones still in the cache. */
    uint64_t part = MC_IS_SERIAL ? mc_group_count() - 1 - mc_group_id() : mc_group_id();
    uint64_t begin = part * part_items;
    mc_state total = mc_fold(&storage, &args, begin, mc_smaller(begin + part_items, n));
    if (mc_local_id() != 0) return;
    if (scratch)
        ((MC_GLOBAL mc_state *)scratch)[part] = total;
    else
        mc_finish(&args, total);
}

typedef char mc_state_fits_its_scratch[sizeof(mc_state) <= MC_STATE_BYTES ? 1 : -1];

/* The second and last step of a reduction, for one group. */
#include "parts.h"

MC_KERNEL void mc_join_parts(MC_PARAMETERS)
{
    MC_LOCAL_STORAGE mc_storage storage;
    const mc_arguments args = MC_ARGUMENTS;
    uint32_t parts = (uint32_t)((n - 1) / part_items + 1);
    mc_state total = mc_join_stored(&storage, (MC_GLOBAL const mc_state *)scratch, parts);
    if (mc_local_id() == 0) mc_finish(&args, total);
}

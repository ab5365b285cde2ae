/* Keeps calls away from a driver that a fork has left without its threads. */
#include "opencl.h"

static bool forked; /* written while the child has one thread */

static void note_fork(void)
{
    forked = true;
}

mc_status opencl_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, note_fork) == 0 ? MC_OK : kit_fail_host_memory();
}

mc_status opencl_require_parent(void)
{
    if (!forked) return MC_OK;
    return kit_fail(MC_ERROR_DEVICE, "OpenCL cannot be used in a forked child once the parent has "
                                     "started it; fork before the first call, or exec");
}

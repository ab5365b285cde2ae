/* Keeps calls away from a driver that fork or exit has taken apart.
 *
 * A driver's compiler is C++ whose static objects die during exit, before any exit handler that was
 * registered ahead of them. Memory, queues and compiled kernels go on working, but compiling then
 * crashes. So a handler of ours, registered after those objects, closes the compiler first. */
#include "opencl.h"

#include <stdlib.h>
#include <unistd.h>

enum { EXIT_PATIENCE_MILLISECONDS = 10000 };

static bool forked; /* written while the child has one thread */

/* Each side writes its own and then reads the other's, so one of them always sees the other. */
static atomic_bool compiler_closed;
static atomic_uint compiler_users;

static void note_fork(void)
{
    forked = true;
}

/* The wait is bounded, since a launch may be queued behind work that never ends. */
static void close_compiler(void)
{
    if (atomic_exchange(&compiler_closed, true) || forked) return;
    for (int waited = 0; compiler_users && waited < EXIT_PATIENCE_MILLISECONDS; waited++)
        usleep(1000);
}

mc_status opencl_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, note_fork) == 0 ? MC_OK : kit_fail_host_memory();
}

mc_status opencl_watch_exit(void)
{
    return atexit(close_compiler) == 0 ? MC_OK : kit_fail_host_memory();
}

mc_status opencl_require_parent(void)
{
    if (!forked) return MC_OK;
    return kit_fail(MC_ERROR_DEVICE, "OpenCL cannot be used in a forked child once the parent has "
                                     "started it; fork before the first call, or exec");
}

mc_status opencl_enter_compiler(void)
{
    compiler_users++;
    if (!compiler_closed) return MC_OK;
    compiler_users--;
    return kit_fail(MC_ERROR_UNSUPPORTED,
                    "the process is exiting, and the OpenCL driver's compiler is gone");
}

/* The compiler makes some static objects on first use, so the handler is put after them again. If
 * that fails, the earlier one remains. */
void opencl_leave_compiler(void)
{
    if (!compiler_closed) (void)atexit(close_compiler);
    compiler_users--;
}

/* Keeps calls away from a driver that fork or exit has taken apart.
 *
 * Drivers are C++, whose static objects die during exit, before any exit handler that was
 * registered ahead of them. PoCL then crashes when it compiles, and Intel's runtime when it
 * launches. So a handler of ours, registered after those objects, closes the driver first. */
#include "opencl.h"

#include <stdlib.h>
#include <unistd.h>

enum { EXIT_PATIENCE_MILLISECONDS = 10000, MOST_EXIT_HANDLERS = 1024 };

static bool forked; /* written while the child has one thread */

/* Each side writes its own and then reads the other's, so one of them always sees the other. */
static atomic_bool exiting;
static atomic_uint compiler_users;

static void note_fork(void)
{
    forked = true;
}

/* The wait is bounded, since a launch may be queued behind work that never ends. */
static void note_exit(void)
{
    if (atomic_exchange(&exiting, true) || forked) return;
    for (int waited = 0; compiler_users && waited < EXIT_PATIENCE_MILLISECONDS; waited++)
        usleep(1000);
}

mc_status opencl_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, note_fork) == 0 ? MC_OK : kit_fail_host_memory();
}

mc_status opencl_watch_exit(void)
{
    return atexit(note_exit) == 0 ? MC_OK : kit_fail_host_memory();
}

mc_status opencl_require_driver(const mc_context *context)
{
    if (forked)
        return kit_fail(MC_ERROR_DEVICE,
                        "OpenCL cannot be used in a forked child once the parent has "
                        "started it; fork before the first call, or exec");
    if (exiting && !context->hardware->is_pocl)
        return kit_fail(MC_ERROR_DEVICE, "the process is exiting, and the OpenCL driver is gone");
    return MC_OK;
}

mc_status opencl_enter_compiler(void)
{
    compiler_users++;
    if (!exiting) return MC_OK;
    compiler_users--;
    return kit_fail(MC_ERROR_UNSUPPORTED,
                    "the process is exiting, and the OpenCL driver's compiler is gone");
}

/* The compiler makes some static objects on first use, so the handler is put after them again. If
 * that fails, the earlier one remains. Each takes memory for good, so they stop long after the
 * compiler has settled. */
void opencl_leave_compiler(void)
{
    static _Atomic uint64_t uses; /* orders nothing */
    if (!exiting && !forked && uses++ < MOST_EXIT_HANDLERS) (void)atexit(note_exit);
    compiler_users--;
}

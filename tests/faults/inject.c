#include "inject.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#ifdef HAS_DOUBLES
#include "../doubles/control.h"
#endif

enum { MOST_FRAMES = 16, MOST_DESCRIPTORS = 512, CUDA_OUT_OF_MEMORY = 2, CUDA_UNKNOWN = 999 };

static _Thread_local bool is_subject, is_unwinding;
static _Atomic int64_t held[RESOURCES]; /* orders nothing */

static struct {
    fault_kind kind;
    uint64_t countdown; /* 0 when there is nothing to wait for */
    const char *failed;
} order;

/* The first backtrace loads the unwinder, which cannot be done from within the dynamic linker. */
void inject_into_this_thread(void)
{
    backtrace(&(void *){NULL}, 1);
    is_subject = true;
}

/* Whose call it is */

static const char *file_of(void *address)
{
    struct dl_find_object object;
    if (_dl_find_object(address, &object) != 0) return "";
    const char *slash = strrchr(object.dlfo_link_map->l_name, '/');
    return slash ? slash + 1 : "";
}

static bool acts_for_its_caller(const char *file)
{
    return strstr(file, "libc.so") == file || strstr(file, "libasan") == file;
}

static const char *file_behind(void *caller)
{
    void *frames[MOST_FRAMES];
    is_unwinding = true;
    int count = backtrace(frames, MOST_FRAMES), at = 0;
    is_unwinding = false;
    while (at < count && frames[at] != caller)
        at++;
    while (at < count && acts_for_its_caller(file_of(frames[at])))
        at++;
    return at < count ? file_of(frames[at]) : "";
}

bool inject_is_library(void *caller)
{
    if (!is_subject || is_unwinding) return false;
    const char *file = file_of(caller);
    if (acts_for_its_caller(file)) file = file_behind(caller);
    return strstr(file, "libmc_") == file;
}

/* The simulated CUDA driver fails and counts for itself. */

#ifdef HAS_DOUBLES
static uint64_t failing_cuda_call;

static void arm_cuda(void)
{
    if (order.kind < DRIVER_SHORTAGE) return;
    failing_cuda_call = mc_doubles_calls(NULL) + order.countdown;
    mc_doubles_fail(NULL, order.countdown,
                    order.kind == DRIVER_ERROR ? CUDA_UNKNOWN : CUDA_OUT_OF_MEMORY);
}

static void disarm_cuda(void)
{
    if (failing_cuda_call && mc_doubles_calls(NULL) >= failing_cuda_call)
        order.failed = "a CUDA call";
    failing_cuda_call = 0;
    mc_doubles_fail(NULL, 0, 0);
}

static int64_t cuda_objects(void)
{
    mc_doubles_objects live = mc_doubles_live();
    return (int64_t)(live.contexts + live.streams + live.events + live.modules + live.graphs +
                     live.reservations + live.mappings + live.device_bytes);
}
#else
#define arm_cuda() ((void)0)
#define disarm_cuda() ((void)0)
#define cuda_objects() 0
#endif

void inject_arm(fault_kind kind, uint64_t nth)
{
    order.kind = kind;
    order.countdown = nth;
    arm_cuda();
}

const char *inject_disarm(void)
{
    disarm_cuda();
    const char *failed = order.failed;
    order.failed = NULL;
    order.countdown = 0;
    return failed;
}

bool inject_is_due(fault_kind kind, const char *function)
{
    bool lasts = order.kind == ALL_ALLOCATIONS && kind == ONE_ALLOCATION;
    if (lasts && order.failed) return true;
    if ((kind != order.kind && !lasts) || !order.countdown || --order.countdown) return false;
    order.failed = function;
    return true;
}

void inject_count(resource what, int64_t change)
{
    held[what] += change;
}

tally inject_tally(void)
{
    tally now;
    for (resource each = 0; each < RESOURCES; each++)
        now.held[each] = held[each];
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        now.held[DESCRIPTORS] += fcntl(descriptor, F_GETFD) >= 0;
    now.held[DRIVER_OBJECTS] += cuda_objects();
    return now;
}

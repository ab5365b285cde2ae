#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>

#include "numbers.h"
#include "status.h"

driver_functions cu;

static int driver_version;
static bool forked; /* written only while the child has one thread */

static void note_fork(void)
{
    forked = true;
}

mc_status driver_require_parent(void)
{
    if (!forked) return MC_OK;
    return kit_fail(MC_ERROR_DEVICE, "CUDA does not work in a forked child; fork before the first "
                                     "call, or start the child with exec");
}

int driver_major_version(void)
{
    return driver_version / 1000;
}

static mc_status resolve_functions(PFN_cuGetProcAddress_v12000 look_up)
{
#define DESCRIBE(name, version) {"cu" #name, version, (void **)&cu.name},
    static const struct {
        const char *name;
        int version;
        void **function;
    } wanted[] = {DRIVER_FUNCTIONS(DESCRIBE)};

    for (size_t i = 0; i < KIT_COUNT(wanted); i++) {
        CUdriverProcAddressQueryResult found;
        CUresult result = look_up(wanted[i].name, wanted[i].function, wanted[i].version,
                                  CU_GET_PROC_ADDRESS_LEGACY_STREAM, &found);
        KIT_TRY(driver_status(result, "cuGetProcAddress", TO_WORK));
        if (!*wanted[i].function)
            return kit_fail(MC_ERROR_NO_DEVICE, "the NVIDIA driver has no %s", wanted[i].name);
    }
    return MC_OK;
}

/* The library is never closed: its threads and exit handlers outlive any use of it. */
mc_status driver_open(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return kit_fail(MC_ERROR_NO_DEVICE, "no NVIDIA driver: %s", dlerror());

    void *look_up = dlsym(library, "cuGetProcAddress_v2");
    if (!look_up) return kit_fail(MC_ERROR_NO_DEVICE, "the NVIDIA driver is older than CUDA 12");
    KIT_TRY(resolve_functions((PFN_cuGetProcAddress_v12000)look_up));

    if (pthread_atfork(NULL, NULL, note_fork) != 0) return kit_fail_host_memory();
    KIT_TRY(CU(Init, 0));
    return CU(DriverGetVersion, &driver_version);
}

/* Where the driver's and NVRTC's codes become statuses and causes. */
#ifndef CUDA_STATUS_H
#define CUDA_STATUS_H

#include "driver.h"
#include "nvrtc_library.h"

/* What a call is for, which decides what some of the driver's codes mean. */
typedef enum {
    TO_WORK,
    TO_ALLOCATE, /* a size that the driver refuses is exhaustion */
    TO_IMPORT,   /* a handle that the driver refuses is a bad argument */
    TO_WAIT,     /* succeeds once the driver has shut down during exit: no work is left */
    TO_RELEASE   /* also succeeds after a fault, which took the context's resources with it */
} call_purpose;

__attribute__((cold)) mc_status driver_failure(CUresult result, const char *call,
                                               call_purpose purpose);

static inline mc_status driver_status(CUresult result, const char *call, call_purpose purpose)
{
    return result == CUDA_SUCCESS ? MC_OK : driver_failure(result, call, purpose);
}

/* CU(MemFree, address) calls cuMemFree(address) and gives an mc_status. */
#define CU(name, ...) CU_FOR(TO_WORK, name, __VA_ARGS__)
#define CU_FOR(purpose, name, ...) driver_status(cu.name(__VA_ARGS__), "cu" #name, purpose)

mc_status nvrtc_status(const nvrtc_library *nvrtc, nvrtcResult result, const char *call);

#define NVRTC(nvrtc, name, ...) nvrtc_status(nvrtc, (nvrtc)->name(__VA_ARGS__), "nvrtc" #name)

#endif

/* Building ahead of time: sm_N is a cubin, and compute_N is PTX. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "context.h"

/* With no driver to suit, the search starts at the newest NVRTC that is known to exist. */
enum { NEWEST_MAJOR = CUDA_VERSION < 13000 ? 13 : CUDA_VERSION / 1000 };

enum { NEWEST_DEFAULT = 90, MAX_BLOCK_THREADS = 1024 };

mc_status cuda_targets_describe(mc_targets *targets)
{
    *targets = (mc_targets){"sm_75 sm_80 sm_90 compute_90", MC_DEVICE_GPU, MAX_BLOCK_THREADS};
    nvrtc_library nvrtc;
    return nvrtc_open(NEWEST_MAJOR, NEWEST_DEFAULT, &nvrtc);
}

/* 0 unless the target is the prefix and a number. */
static int architecture_after(const char *prefix, const char *target)
{
    if (strncmp(target, prefix, strlen(prefix)) != 0) return 0;
    const char *number = target + strlen(prefix);
    bool valid =
        fnmatch("[1-9][0-9]", number, 0) == 0 || fnmatch("[1-9][0-9][0-9]", number, 0) == 0;
    return valid ? (int)strtol(number, NULL, 10) : 0;
}

mc_status cuda_target_compile(const char *target, const mc_unit *unit, mc_binary *binary)
{
    int ptx_architecture = architecture_after("compute_", target);
    int architecture = ptx_architecture ? ptx_architecture : architecture_after("sm_", target);
    if (architecture < OLDEST_ARCHITECTURE)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "CUDA's targets are sm_N for a cubin and compute_N for PTX, from N = %d up",
                        OLDEST_ARCHITECTURE);
    nvrtc_library nvrtc;
    KIT_TRY(nvrtc_open(NEWEST_MAJOR, architecture, &nvrtc));
    if (nvrtc.target != architecture)
        return kit_fail(MC_ERROR_UNSUPPORTED,
                        "NVRTC %d.%d does not know this architecture; compute_%d runs on it",
                        nvrtc.major_version, nvrtc.minor_version, nvrtc.target);
    nvrtc.emits_ptx = ptx_architecture != 0;
    return nvrtc_compile(&nvrtc, unit, binary);
}

/* A cubin runs on later GPUs of its major version, and PTX on all later ones. */
mc_status cuda_context_target(mc_context *context, size_t rank, mc_target_name *target)
{
    int own = context->gpu->architecture;
    size_t cubins = (size_t)(own % 10) + 1;
    int architecture = own - (int)(rank < cubins ? rank : rank - cubins);
    *target->text = '\0';
    if (architecture >= OLDEST_ARCHITECTURE)
        snprintf(target->text, sizeof target->text, "%s_%d", rank < cubins ? "sm" : "compute",
                 architecture);
    return MC_OK;
}

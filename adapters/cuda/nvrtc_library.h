/* NVRTC, found and opened on first use. */
#ifndef CUDA_NVRTC_LIBRARY_H
#define CUDA_NVRTC_LIBRARY_H

#include <nvrtc.h>

#include "kit.h"

/* Every function that the adapter calls, without its "nvrtc". */
#define NVRTC_FUNCTIONS(X) \
    X(Version) \
    X(GetErrorString) \
    X(GetNumSupportedArchs) \
    X(GetSupportedArchs) \
    X(CreateProgram) \
    X(DestroyProgram) \
    X(CompileProgram) \
    X(GetProgramLogSize) \
    X(GetProgramLog) \
    X(GetCUBINSize) \
    X(GetCUBIN) \
    X(GetPTXSize) \
    X(GetPTX)

/* The kernel port matches values across a warp, which older GPUs cannot. */
enum { OLDEST_ARCHITECTURE = 70 };

#define NVRTC_FIELD(name) __typeof__(nvrtc##name) *name;

/* An NVRTC library, and what it emits for one GPU. Architectures are written as 90 for 9.0. */
typedef struct {
    NVRTC_FUNCTIONS(NVRTC_FIELD)
    const char *path;
    int major_version;
    int minor_version;
    int target;     /* the GPU's architecture, or the newest one before it that NVRTC knows */
    bool emits_ptx; /* since the target is not the GPU's own; the driver finishes the job */
} nvrtc_library;

/* Finds an NVRTC whose output runs on this driver and GPU, or gives MC_ERROR_UNSUPPORTED. It stays
 * open for good. Needs no driver. */
mc_status nvrtc_open(int driver_major, int architecture, nvrtc_library *nvrtc);

/* The slots compiler_identify and compile, for an open library. */
mc_status nvrtc_identify(const nvrtc_library *nvrtc, char *text, size_t capacity);
mc_status nvrtc_compile(const nvrtc_library *nvrtc, const mc_unit *unit, mc_binary *binary);

#endif

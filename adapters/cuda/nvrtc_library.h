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

#endif

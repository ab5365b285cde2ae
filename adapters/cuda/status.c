#include "status.h"

/* Faults that only newer headers have a name for. */
enum { CONTAINED_ERROR = 226, TENSOR_MEMORY_LEAK = 721 };

/* After one of these, every call in the context gives the same code. */
static bool is_sticky(CUresult result)
{
    switch ((int)result) {
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CONTAINED_ERROR:
    case TENSOR_MEMORY_LEAK:
        return true;
    default:
        return false;
    }
}

static bool is_harmless(CUresult result, call_purpose purpose)
{
    if (result == CUDA_ERROR_DEINITIALIZED) return purpose == TO_WAIT || purpose == TO_RELEASE;
    return purpose == TO_RELEASE &&
           (is_sticky(result) || result == CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

static mc_status status_of(CUresult result, call_purpose purpose)
{
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return MC_ERROR_OUT_OF_MEMORY;
    case CUDA_ERROR_INVALID_VALUE:
        return purpose == TO_ALLOCATE ? MC_ERROR_OUT_OF_MEMORY : MC_ERROR_INVALID_ARGUMENT;
    case CUDA_ERROR_OPERATING_SYSTEM:
        return purpose == TO_ALLOCATE ? MC_ERROR_OUT_OF_MEMORY : MC_ERROR_DEVICE;
    case CUDA_ERROR_MAP_FAILED:
        return purpose == TO_IMPORT ? MC_ERROR_INVALID_ARGUMENT : MC_ERROR_DEVICE;
    case CUDA_ERROR_CAPTURED_EVENT:
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_NOT_FOUND:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
    case CUDA_ERROR_STREAM_CAPTURE_ISOLATION:
    case CUDA_ERROR_STREAM_CAPTURE_MERGE:
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
        return MC_ERROR_INVALID_ARGUMENT;
    case CUDA_ERROR_NOT_PERMITTED:
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_PEER_ACCESS_UNSUPPORTED:
    case CUDA_ERROR_TOO_MANY_PEERS:
        return MC_ERROR_UNSUPPORTED;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return MC_ERROR_BUILD;
    default:
        return MC_ERROR_DEVICE;
    }
}

/* What the driver's own words leave out. */
static const char *advice_for(CUresult result)
{
#define LOST "; the context cannot be used again in this process"
    if (result == CUDA_ERROR_ILLEGAL_ADDRESS)
        return LOST ". A kernel or an algorithm may have been given ordinary host memory, even "
                    "for one result, or a block that is too short or was freed";
    if (is_sticky(result)) return LOST;
    switch (result) {
    case CUDA_ERROR_STUB_LIBRARY:
        return "; the libcuda.so.1 on the library path is the toolkit's stub, not a driver";
    case CUDA_ERROR_NOT_INITIALIZED:
        return "; CUDA does not work in a process that was forked after its parent used it";
    case CUDA_ERROR_DEINITIALIZED:
        return "; the process is exiting";
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
        return "; the context was destroyed, or the device reset, while it was in use";
    default:
        return "";
    }
}

mc_status driver_failure(CUresult result, const char *call, call_purpose purpose)
{
    if (is_harmless(result, purpose)) return MC_OK;

    /* The stub has no names, and nor has a driver that is shutting down. */
    const char *name = NULL;
    const char *meaning = NULL;
    if (cu.GetErrorName && cu.GetErrorString) {
        cu.GetErrorName(result, &name);
        cu.GetErrorString(result, &meaning);
    }
    if (name && meaning)
        kit_set_cause("%s gave %s (%s)%s", call, name, meaning, advice_for(result));
    else
        kit_set_cause("%s gave CUDA error %d%s", call, (int)result, advice_for(result));
    return status_of(result, purpose);
}

mc_status nvrtc_status(const nvrtc_library *nvrtc, nvrtcResult result, const char *call)
{
    if (result == NVRTC_SUCCESS) return MC_OK;
    return kit_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? MC_ERROR_OUT_OF_MEMORY : MC_ERROR_BUILD,
                    "%s gave %s", call, nvrtc->GetErrorString(result));
}

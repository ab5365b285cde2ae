// The functions that the driver exports, under their real names. Nothing includes cuda.h earlier.
#pragma once

#include <type_traits>

#pragma GCC visibility push(default)
#include <cudaTypedefs.h>

// cuda.h hides these earlier versions behind macros for the latest.
#undef cuCtxCreate
#undef cuEventElapsedTime
#undef cuMemAdvise
#undef cuMemPrefetchAsync
#undef cuStreamGetCaptureInfo
extern "C" {
std::remove_pointer_t<PFN_cuCtxCreate_v3020> cuCtxCreate_v2;
std::remove_pointer_t<PFN_cuEventElapsedTime_v2000> cuEventElapsedTime;
std::remove_pointer_t<PFN_cuMemAdvise_v8000> cuMemAdvise;
std::remove_pointer_t<PFN_cuMemPrefetchAsync_v8000> cuMemPrefetchAsync;
std::remove_pointer_t<PFN_cuStreamGetCaptureInfo_v11030> cuStreamGetCaptureInfo_v2;
}
#pragma GCC visibility pop

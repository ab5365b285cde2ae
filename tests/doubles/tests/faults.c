/* What a wrong kernel or program gets. */
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

SUITE(faults);

static const char *const STORE = KERNEL((unsigned *word) { *word = 7; });

static void expect_fault(const char *source, const void *pointer, CUresult fault, const char *text)
{
    mc_doubles_seed(42);
    GIVES(run(compile(source), 1, 32, pointer), fault);
    const char *message = mc_doubles_last_fault();
    cr_assert(strstr(message, text) && strstr(message, "MC_DOUBLES_SEED=42"), "%s", message);
}

Test(faults, a_fault_sticks_to_its_own_device)
{
    uint32_t pageable = 0;
    expect_fault(STORE, &pageable, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal address");
    CUdeviceptr address = 0;
    GIVES(cuMemAlloc(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
    GIVES(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);

    push_second_device();
    uint32_t *word = pinned_words(1);
    OK(run(compile(STORE), 1, 1, word));
    cr_assert_eq(*word, 7);
}

Test(faults, running_past_an_allocation)
{
    expect_fault(STORE, (char *)zeroed_words(64) + 256, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal");
}

Test(faults, using_freed_memory)
{
    CUdeviceptr word = zeroed_words(1);
    OK(run(compile(STORE), 1, 1, (void *)word));
    OK(cuMemFree(word));
    expect_fault(STORE, (void *)word, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal");
}

Test(faults, a_peer_reaches_memory_only_once_enabled)
{
    CUdeviceptr word = zeroed_words(1);
    push_second_device();
    expect_fault(STORE, (void *)word, CUDA_ERROR_ILLEGAL_ADDRESS, "device 1");
    OK(cuDevicePrimaryCtxRelease(1));

    push_second_device();
    CUfunction kernel = compile(STORE);
    OK(cuCtxEnablePeerAccess(context, 0));
    GIVES(cuCtxEnablePeerAccess(context, 0), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    OK(run(kernel, 1, 1, (void *)word));
    cr_assert_eq(read_word(word), 7);
}

Test(faults, a_misaligned_access)
{
    expect_fault(STORE, (char *)zeroed_words(2) + 2, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned");
}

Test(faults, a_lane_outside_its_mask)
{
    expect_fault(KERNEL((void *) { __syncwarp(~4U); }), NULL, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 "lane 2 is missing");
}

Test(faults, a_deadlock)
{
    expect_fault(KERNEL((void *) { threadIdx.x ? __syncwarp() : __syncthreads(); }), NULL,
                 CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock");
}

Test(faults, an_endless_kernel)
{
    setenv("MC_DOUBLES_TIMEOUT", "0", 1);
    expect_fault(KERNEL((void *) {
                     while (true)
                         __threadfence();
                 }),
                 NULL, CUDA_ERROR_LAUNCH_TIMEOUT, "still running");
}

static nvrtcProgram compiled(const char *source, const char *option, nvrtcResult expected)
{
    nvrtcProgram program = NULL;
    OK(nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL));
    GIVES(nvrtcCompileProgram(program, 1, &option), expected);
    return program;
}

Test(faults, the_compiler_refuses_what_nvrtc_does)
{
    nvrtcProgram programs[] = {
        compiled("#include <stdint.h>", "-w", NVRTC_ERROR_COMPILATION),
        compiled("__device__ int *f(void *p) { return p; }", "-w", NVRTC_ERROR_COMPILATION),
        compiled("", "-O2", NVRTC_ERROR_INVALID_OPTION),
        compiled("", "--gpu-architecture=sm_70", NVRTC_ERROR_INVALID_OPTION),
        compiled("static_assert(T == 3);", "-DT=3", NVRTC_SUCCESS),
    };
    for (size_t index = 0; index < sizeof programs / sizeof(nvrtcProgram); index++)
        OK(nvrtcDestroyProgram(&programs[index]));
}

Test(faults, a_cubin_suits_one_architecture_and_mangles_cpp_names)
{
    nvrtcProgram program = compiled("__global__ void kernel() {}", "-arch=sm_90", NVRTC_SUCCESS);
    size_t size = 0;
    OK(nvrtcGetCUBINSize(program, &size));
    char *cubin = (char *)pinned_words(size);
    OK(nvrtcGetCUBIN(program, cubin));
    OK(nvrtcDestroyProgram(&program));

    CUmodule module = NULL;
    CUfunction kernel = NULL;
    GIVES(cuModuleLoadData(&module, cubin), CUDA_ERROR_NO_BINARY_FOR_GPU);
    GIVES(cuModuleLoadData(&module, "junk"), CUDA_ERROR_INVALID_IMAGE);
    push_second_device();
    OK(cuModuleLoadData(&module, cubin));
    GIVES(cuModuleGetFunction(&kernel, module, "kernel"), CUDA_ERROR_NOT_FOUND);
}

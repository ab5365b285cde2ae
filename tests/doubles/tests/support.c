#include "support.h"

#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

CUcontext context;
CUstream stream;

void open_device(void)
{
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxPushCurrent(context));
    stream = new_stream(CU_STREAM_NON_BLOCKING);
}

CUcontext push_second_device(void)
{
    CUcontext second = NULL;
    OK(cuDevicePrimaryCtxRetain(&second, 1));
    OK(cuCtxPushCurrent(second));
    return second;
}

CUstream new_stream(unsigned flags)
{
    CUstream created = NULL;
    OK(cuStreamCreate(&created, flags));
    return created;
}

CUevent new_event(void)
{
    CUevent event = NULL;
    OK(cuEventCreate(&event, 0));
    return event;
}

CUdeviceptr zeroed_words(size_t count)
{
    CUdeviceptr words = 0;
    OK(cuMemAlloc(&words, count * sizeof(uint32_t)));
    OK(cuMemsetD32Async(words, 0, count, NULL));
    OK(cuStreamSynchronize(NULL));
    return words;
}

uint32_t *pinned_words(size_t count)
{
    void *words = NULL;
    OK(cuMemHostAlloc(&words, count * sizeof(uint32_t), 0));
    return memset(words, 0, count * sizeof(uint32_t));
}

uint32_t read_word(CUdeviceptr address)
{
    uint32_t word = 0;
    OK(cuMemcpyAsync((CUdeviceptr)&word, address, sizeof word, stream));
    OK(cuStreamSynchronize(stream));
    return word;
}

CUfunction compile(const char *source)
{
    nvrtcProgram program = NULL;
    OK(nvrtcCreateProgram(&program, source, "test.cu", 0, NULL, NULL));
    CUdevice device = 0;
    OK(cuCtxGetDevice(&device));
    const char *target = device == 0 ? "-arch=compute_75" : "-arch=compute_90";
    nvrtcResult compiled = nvrtcCompileProgram(program, 1, &target);
    size_t size = 0;
    OK(compiled ? nvrtcGetProgramLogSize(program, &size) : nvrtcGetPTXSize(program, &size));
    char *output = malloc(size);
    OK(compiled ? nvrtcGetProgramLog(program, output) : nvrtcGetPTX(program, output));
    cr_assert_eq(compiled, NVRTC_SUCCESS, "%s", output);
    OK(nvrtcDestroyProgram(&program));

    CUmodule module = NULL;
    CUfunction kernel = NULL;
    OK(cuModuleLoadData(&module, output));
    free(output);
    OK(cuModuleGetFunction(&kernel, module, "kernel"));
    return kernel;
}

CUresult run(CUfunction kernel, unsigned blocks, unsigned threads, const void *pointer)
{
    void *arguments[] = {&pointer};
    OK(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL));
    return cuStreamSynchronize(NULL);
}

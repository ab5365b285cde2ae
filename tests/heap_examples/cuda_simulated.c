/* The kernels of examples/heap_cuda on the doubles, which cannot run the runtime API. Each file is
 * a module of its own, launched in the example's shape. */
#include <cuda.h>
#include <err.h>
#include <mc/mc.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#include "rows.cuh"

#define REQUIRE(holds) ((holds) ? (void)0 : errx(1, "not so: %s\n%s", #holds, mc_last_error()))
#define OK(call) REQUIRE((call) == 0) /* success in all three interfaces */

static CUfunction load(const char *name)
{
    char source[64];
    snprintf(source, sizeof source, "#include <%s.cu>\n", name);
    const char *options[] = {"--gpu-architecture=compute_75", "-I" EXAMPLE, "-I" HEADERS};
    nvrtcProgram program;
    size_t size;
    OK(nvrtcCreateProgram(&program, source, name, 0, NULL, NULL));
    OK(nvrtcCompileProgram(program, 3, options));
    OK(nvrtcGetPTXSize(program, &size));
    char *image = malloc(size);
    OK(nvrtcGetPTX(program, image));
    OK(nvrtcDestroyProgram(&program));

    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoadData(&module, image));
    OK(cuModuleGetFunction(&kernel, module, name));
    free(image);
    return kernel;
}

static uint64_t figure(mc_heap *heap, mc_heap_key key)
{
    uint64_t value;
    OK(cuCtxSynchronize());
    OK(mc_heap_get(heap, key, &value));
    return value;
}

int main(void)
{
    mc_device *device;
    mc_heap *heap;
    void *context;
    OK(mc_device_find("cuda", 0, &device));
    OK(mc_device_native(device, &context, NULL));
    OK(cuCtxSetCurrent(context));
    OK(mc_heap_create(device, 16 << 20, &heap));
    CUfunction make = load("make_rows"), release = load("free_rows");

    void *ref = mc_heap_address(heap);
    CUdeviceptr rows, device_intact;
    OK(cuMemAlloc(&rows, ROW_COUNT * sizeof(void *)));
    OK(cuMemAlloc(&device_intact, sizeof(uint32_t)));
    void *arguments[] = {&ref, &rows, &device_intact};

    /* Each launch draws another schedule. */
    for (int round = 0; round < 4; round++) {
        uint32_t intact = 0;
        OK(cuMemcpyAsync(device_intact, (CUdeviceptr)&intact, sizeof intact, NULL));
        OK(cuLaunchKernel(make, MAKE_GRID, MAKE_BLOCK, 0, NULL, arguments, NULL));
        REQUIRE(figure(heap, MC_HEAP_LIVE_BLOCKS) == ROW_COUNT);
        OK(cuLaunchKernel(release, FREE_GRID, FREE_BLOCK, 0, NULL, arguments, NULL));
        REQUIRE(figure(heap, MC_HEAP_LIVE_BLOCKS) == 0);
        OK(cuMemcpyAsync((CUdeviceptr)&intact, device_intact, sizeof intact, NULL));
        OK(cuCtxSynchronize());
        REQUIRE(intact == ROW_COUNT);
    }
    REQUIRE(figure(heap, MC_HEAP_BAD_FREES) == 0);
    OK(mc_heap_check(heap));
    OK(mc_heap_destroy(heap));
    return 0;
}

// A heap in kernels that nvcc builds and <<< >>> launches.
#include <err.h>
#include <mc/mc.h>
#include <stdio.h>

#include "rows.cuh"

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

constexpr int no_gpu = 77;

MC_KERNEL void make_rows(mc_heap_ref heap, uint32_t **rows);
MC_KERNEL void free_rows(mc_heap_ref heap, uint32_t **rows, uint32_t *intact);

static void check_cuda(cudaError_t error)
{
    if (error != cudaSuccess) errx(1, "%s", cudaGetErrorString(error));
}

// The library cannot wait for kernels that it did not launch, so we do.
static size_t live_blocks(mc_heap *heap)
{
    uint64_t count;
    check_cuda(cudaGetLastError());
    check_cuda(cudaDeviceSynchronize());
    CHECK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &count));
    return count;
}

int main()
{
    mc_device *device;
    mc_heap *heap;
    if (mc_device_find("cuda", 0, &device) != MC_OK) errx(no_gpu, "%s", mc_last_error());
    CHECK(mc_heap_create(device, 16 << 20, &heap));
    auto ref = static_cast<mc_heap_ref>(mc_heap_address(heap));

    uint32_t **rows, *device_intact, intact;
    check_cuda(cudaMalloc(&rows, ROW_COUNT * sizeof *rows));
    check_cuda(cudaMalloc(&device_intact, sizeof intact));
    check_cuda(cudaMemset(device_intact, 0, sizeof intact));

    make_rows<<<dim3(MAKE_GRID), dim3(MAKE_BLOCK)>>>(ref, rows);
    size_t made = live_blocks(heap);
    free_rows<<<dim3(FREE_GRID), dim3(FREE_BLOCK)>>>(ref, rows, device_intact);
    size_t left = live_blocks(heap);
    check_cuda(cudaMemcpy(&intact, device_intact, sizeof intact, cudaMemcpyDeviceToHost));
    printf("%zu rows made, %u intact, %zu left\n", made, intact, left);

    check_cuda(cudaFree(device_intact));
    check_cuda(cudaFree(rows));
    CHECK(mc_heap_destroy(heap));
    return made == ROW_COUNT && intact == ROW_COUNT && left == 0 ? 0 : 1;
}

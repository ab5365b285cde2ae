/* What correct kernels compute, under every schedule. */
#include <string.h>

#include "support.h"

SUITE(warps);

enum { SCHEDULES = 40 };

Test(warps, arguments_of_any_size_are_copied_at_the_launch)
{
    CUfunction kernel = compile(KERNEL(
        (char a, double b, short c, unsigned *out, float d) { *out = a + b + c + sqrtf(d); }));
    char a = 1;
    double b = 20;
    short c = 300;
    float d = 16e6F;
    uint32_t *out = pinned_words(1);
    void *arguments[] = {&a, &b, &c, &out, &d};
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
    memset(&c, 0, sizeof c);
    OK(cuStreamSynchronize(stream));
    cr_assert_eq(*out, 4321);
    GIVES(cuLaunchKernel(kernel, 1, 1, 1, 33, 32, 1, 0, stream, arguments, NULL),
          CUDA_ERROR_INVALID_VALUE);
}

Test(warps, each_thread_of_a_three_dimensional_grid_runs_once)
{
    CUfunction kernel = compile(KERNEL((unsigned *visits) {
        unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
        visits[block * 105 + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)]++;
    }));
    uint32_t *visits = pinned_words(24 * 105);
    void *arguments[] = {&visits};
    for (int launch = 0; launch < SCHEDULES; launch++)
        OK(cuLaunchKernel(kernel, 2, 3, 4, 3, 5, 7, 0, stream, arguments, NULL));
    OK(cuStreamSynchronize(stream));
    for (int thread = 0; thread < 24 * 105; thread++)
        GIVES(visits[thread], SCHEDULES);
}

Test(warps, resident_blocks_have_their_own_shared_memory)
{
    CUfunction kernel = compile(KERNEL((unsigned *sums) {
        __shared__ unsigned values[128], count;
        values[threadIdx.x] = blockIdx.x;
        count = __syncthreads_count(threadIdx.x % 2);
        for (unsigned half = 64; half; half /= 2) {
            if (threadIdx.x < half) values[threadIdx.x] += values[threadIdx.x + half];
            __syncthreads();
        }
        if (threadIdx.x == 0) sums[blockIdx.x] = values[0] + count;
    }));
    uint32_t *sums = pinned_words(9);
    for (int launch = 0; launch < SCHEDULES; launch++) {
        OK(run(kernel, 9, 128, sums));
        for (uint32_t block = 0; block < 9; block++)
            GIVES(sums[block], 128 * block + 64);
    }
}

Test(warps, collectives_give_cudas_results)
{
    CUfunction kernel = compile(KERNEL((unsigned *wrong) {
        unsigned lane = threadIdx.x, all = ~0U, mine = lane % 2 ? 0xaaaaaaaa : 0x55555555;
        *wrong |= (__ballot_sync(all, lane < 5) != 31) << 0;
        *wrong |= (__match_any_sync(all, lane % 2) != mine) << 1;
        *wrong |= (__shfl_sync(mine, lane * 1.5, lane % 2 + 2) != (lane % 2 + 2) * 1.5) << 2;
        *wrong |= (__shfl_up_sync(all, lane, 3, 8) != (lane % 8 < 3 ? lane : lane - 3)) << 3;
        *wrong |= (__shfl_down_sync(all, lane, 3) != (lane > 28 ? lane : lane + 3)) << 4;
        *wrong |= (__shfl_xor_sync(all, lane, 5) != (lane ^ 5)) << 5;
        *wrong |= (__all_sync(all, lane) || !__any_sync(all, lane == 9)) << 6;
        if (lane >= 20) return;
        *wrong |= (__ballot_sync(all, 1) != 0xfffff) << 7;
    }));
    uint32_t *wrong = pinned_words(1);
    for (int launch = 0; launch < SCHEDULES; launch++) {
        OK(run(kernel, 1, 32, wrong));
        GIVES(*wrong, 0);
    }
}

Test(warps, the_later_device_has_reductions)
{
    push_second_device();
    CUfunction kernel = compile(KERNEL((int *out) {
        unsigned lane = threadIdx.x;
        out[0] = __reduce_add_sync(~0U, lane);
        out[1] = __reduce_min_sync(~0U, int(lane) - 1);
        out[2] = __reduce_max_sync(~0U, lane - 2);
        out[3] = __reduce_and_sync(~0U, lane | 8);
        out[4] = __reduce_or_sync(~0U, lane);
        out[5] = __reduce_xor_sync(~0U, lane + 1);
    }));
    const int expected[] = {45, -1, -1, 8, 15, 11};
    uint32_t *out = pinned_words(6);
    OK(run(kernel, 1, 10, out));
    cr_assert_arr_eq(out, expected, sizeof expected);
}

Test(warps, lanes_usually_reconverge_and_sometimes_split)
{
    CUfunction kernel =
        compile("__device__ __noinline__ unsigned active() { return __activemask(); }" KERNEL(
            (unsigned *out) {
                unsigned lane = threadIdx.x;
                for (unsigned turn = 0; turn < lane % 5; turn++)
                    atomicAdd(out + 64, 1);
                out[lane] = lane % 2 ? active() : ~active();
                out[32 + lane] = active();
            }));
    uint32_t *out = pinned_words(65);
    int converged = 0;
    for (int launch = 0; launch < 200; launch++) {
        OK(run(kernel, 1, 32, out));
        converged += out[0] == 0xaaaaaaaa && out[1] == 0xaaaaaaaa && out[32] == UINT32_MAX;
    }
    cr_assert(converged > 120 && converged < 195, "%d of 200 converged", converged);
}

Test(warps, a_lane_may_spin_on_a_later_one)
{
    CUfunction kernel = compile(KERNEL((volatile unsigned *turn) {
        while (*turn != 31 - threadIdx.x) {
        }
        *turn = 32 - threadIdx.x;
    }));
    uint32_t *turn = pinned_words(1);
    OK(run(kernel, 1, 32, turn));
    cr_assert_eq(*turn, 32);
}

Test(warps, counters_tell_instructions_from_lanes)
{
    CUfunction kernel = compile(KERNEL((unsigned *words) {
        atomicCAS(words, 0, 1);
        __threadfence();
        words[64 + threadIdx.x] = ((volatile unsigned *)words)[128 + threadIdx.x * 32];
        __syncwarp();
    }));
    CUdeviceptr words = zeroed_words(4096);
    mc_doubles_set_schedule(MC_DOUBLES_CONVERGED);
    OK(run(kernel, 2, 64, (void *)words));
    mc_doubles_counters expected = {.launches = 1,
                                    .threads = 128,
                                    .atomics = 128,
                                    .failed_swaps = 127,
                                    .volatile_accesses = 128,
                                    .plain_accesses = 128,
                                    .fences = 128,
                                    .atomic_instructions = 4,
                                    .volatile_instructions = 4,
                                    .fence_instructions = 4,
                                    .collective_instructions = 4,
                                    .atomic_lines = 4,
                                    .volatile_lines = 128,
                                    .plain_lines = 4,
                                    .distinct_lines = 1 + 2 + 64,
                                    .hottest_line_atomics = 4};
    mc_doubles_counters counted = mc_doubles_take_counters();
    cr_assert_arr_eq(&counted, &expected, sizeof expected);
    cr_assert_eq(mc_doubles_take_counters().launches, 0);
}

/* Times the real NVRTC on the same kernels written with our primitives and with CUB's. */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

extern const char kernel_header[];

/* CUB's kernels get only the header that they need, and ours all of mc/kernel.h, as they do from
 * mc_program_build. */
typedef struct {
    const char *preamble, *storage, *call;
} variant;

static const struct {
    const char *label;
    variant variants[2];
} kernels[] = {
    {"scan",
     {{"MC_BLOCK_SCAN(work, unsigned, MC_PLUS, 256, 8)", "work_storage",
       "work_exclusive(&storage, items, 2048, 0)"},
      {"#include <cub/block/block_scan.cuh>\n"
       "using Work = cub::BlockScan<unsigned, 256, cub::BLOCK_SCAN_WARP_SCANS>;",
       "Work::TempStorage", "Work(storage).ExclusiveSum(items, items)"}}},
    {"radix sort",
     {{"MC_BLOCK_RADIX_SORT(work, unsigned, unsigned, mc_bits_of_u32, 256, 8)", "work_storage",
       "work_sort(&storage, items, NULL, 2048, 0, 32, false)"},
      {"#include <cub/block/block_radix_sort.cuh>\n"
       "using Work = cub::BlockRadixSort<unsigned, 256, 8>;",
       "Work::TempStorage", "Work(storage).Sort(items)"}}},
    {"merge sort",
     {{"MC_BLOCK_MERGE_SORT(work, unsigned, unsigned, MC_LESS, 256, 8)", "work_storage",
       "work_sort(&storage, items, NULL, 2048)"},
      {"#include <cub/block/block_merge_sort.cuh>\n"
       "using Work = cub::BlockMergeSort<unsigned, 256, 8>;\n"
       "struct Less { __device__ bool operator()(unsigned a, unsigned b) { return a < b; } };",
       "Work::TempStorage", "Work(storage).StableSort(items, Less())"}}},
};

/* The clock in the kernel's name keeps any cache of NVRTC's out of it. */
#define KERNEL_FORMAT \
    "%s\n%s\n" \
    "extern \"C\" __global__ void __launch_bounds__(256) kernel_%.0f(unsigned *data)\n" \
    "{\n" \
    "    __shared__ %s storage;\n" \
    "    unsigned items[8], *own = data + (blockIdx.x * 256 + threadIdx.x) * 8;\n" \
    "    for (int i = 0; i < 8; i++) items[i] = own[i];\n" \
    "    %s;\n" \
    "    for (int i = 0; i < 8; i++) own[i] = items[i];\n" \
    "}\n"

typedef enum { REGISTERS, SHARED_BYTES, SPILLED_BYTES, RESOURCES } resource;

typedef struct {
    const variant *variants;
    double resources[RESOURCES][2];
} row;

/* The number that ptxas prints before `words`. */
static double figure_before(const char *log, const char *words)
{
    const char *at = strstr(log, words);
    if (!at) bench_fail("ptxas did not print \"%s\":\n%s", words, log);
    while (at > log && at[-1] != ' ')
        at--;
    return strtod(at, NULL);
}

static double compile(void *data, size_t contender, size_t round)
{
    static const char *const options[] = {"-arch=sm_90", "--ptxas-options=-v", "-I" CUB_FOLDER,
                                          "-I" CUDA_FOLDER};
    (void)round;
    row *own = data;
    const variant *parts = &own->variants[contender];
    char *source;
    BENCH_CHECK(asprintf(&source, KERNEL_FORMAT, contender ? "" : kernel_header, parts->preamble,
                         bench_seconds() * 1e6, parts->storage, parts->call) > 0);

    nvrtcProgram program;
    double start = bench_seconds();
    BENCH_CHECK(nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL) == NVRTC_SUCCESS);
    nvrtcResult result = nvrtcCompileProgram(program, BENCH_COUNT(options), options);
    double milliseconds = (bench_seconds() - start) * 1e3;

    size_t size;
    BENCH_CHECK(nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS);
    char *log = bench_array(size, 1);
    BENCH_CHECK(nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS);
    if (result != NVRTC_SUCCESS) bench_fail("%s", log);
    own->resources[REGISTERS][contender] = figure_before(log, " registers");
    own->resources[SHARED_BYTES][contender] = figure_before(log, " bytes smem");
    own->resources[SPILLED_BYTES][contender] = figure_before(log, " bytes stack frame");
    BENCH_CHECK(nvrtcDestroyProgram(&program) == NVRTC_SUCCESS);
    free(log);
    free(source);
    return milliseconds;
}

int main(int argc, char **argv)
{
    static const char *const columns[] = {"mc", "CUB"};
    static const char *const titles[] = {"Registers", "Bytes of shared memory",
                                         "Bytes of stack, spills included"};
    bench_start(argc, argv, "Times NVRTC on kernels with block primitives. It needs no GPU.", NULL);
    row rows[BENCH_COUNT(kernels)] = {0};
    bench_table times = {.title = "Milliseconds from source to sm_90 code, 256 x 8 items",
                         .columns = columns,
                         .column_count = 2};
    for (size_t i = 0; i < BENCH_COUNT(kernels); i++) {
        rows[i].variants = kernels[i].variants;
        bench_table_compare(&times, kernels[i].label, compile, &rows[i]);
    }
    for (resource kind = 0; kind < RESOURCES; kind++) {
        bench_table table = {.title = titles[kind], .columns = columns, .column_count = 2};
        for (size_t i = 0; i < BENCH_COUNT(kernels); i++)
            if (bench_selected(kernels[i].label))
                bench_table_row(&table, kernels[i].label, rows[i].resources[kind]);
    }
    return 0;
}

/* The programs that a GPU's driver would be given go to clang's GPU back ends instead, which show
 * how much local memory each kernel takes, and what the atomics become. */
#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "common.h"

#define NVIDIA "--target=nvptx64-nvidia-nvcl", "-cl-std=CL1.2", "-D__NV_CL_C_VERSION=120"
#define AMD "--target=amdgcn-amd-amdhsa", "-nogpulib", "-emit-llvm", "-cl-std=CL2.0"
#define SPIR "--target=spir64", "-emit-llvm", "-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64"

enum { FEW = 1000, MANY = 20000, LOCAL_BYTES = 32 << 10 };

static FILE *source_file;

static void keep_source(cl_uint count, const char **texts)
{
    if (source_file) fclose(source_file);
    source_file = tmpfile();
    cr_assert(source_file);
    for (cl_uint i = 0; i < count; i++)
        cr_assert_geq(fputs(texts[i], source_file), 0);
}

/* Gives clang's output for the latest source. It lives until the next call. */
#define COMPILE(...) \
    output_of(RUN_COMMAND(source_file, CLANG, "-xcl", "-S", "-w", "-o-", __VA_ARGS__, "-"))

static const char *output_of(const command_result *clang)
{
    cr_assert(clang->exit_code == 0 && *clang->output, "clang refused a program: %s",
              clang->errors);
    return clang->output;
}

/* In PTX a kernel's local variables are declared after its name, as arrays or as single words. */
static size_t most_local_bytes(const char *ptx)
{
    size_t most = 0, sum = 0;
    for (const char *line = ptx, *end; (end = strchr(line, '\n')); line = end + 1) {
        size_t length = (size_t)(end - line);
        const char *bracket = memchr(line, '[', length);
        if (memmem(line, length, ".entry ", strlen(".entry "))) sum = 0;
        if (memmem(line, length, ".shared .align", strlen(".shared .align")))
            sum += bracket ? strtoul(bracket + 1, NULL, 10) : sizeof(uint64_t);
        if (sum > most) most = sum;
    }
    return most;
}

static void open_gpu(void)
{
    setenv("MC_CACHE_DIR", "/dev/null", 1); /* a cached program would show no source */
    POSE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU);
    POSE(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, LOCAL_BYTES);
    POSE_TEXT(CL_DEVICE_EXTENSIONS, "");
    driver.takes_source = keep_source;
    open_device();
}

#define FITS(call) expect_fit(call, #call, size)

static void expect_fit(mc_status status, const char *call, size_t size)
{
    cr_assert_eq(status, MC_ERROR_BUILD, "%s: %s", call, mc_last_error());
    size_t bytes = most_local_bytes(COMPILE(NVIDIA, "-O0"));
    cr_expect(bytes > 0 && bytes <= LOCAL_BYTES, "%s takes %zu bytes for items of %zu", call, bytes,
              size);
}

typedef struct {
    void *in, *keys, *out, *more;
    uint64_t *offsets, *count;
} arrays;

static arrays make_arrays(void)
{
    size_t bytes = (size_t)MANY * MC_MAX_ELEMENT_BYTES;
    return (arrays){device_block(bytes), device_block(bytes), device_block(bytes),
                    device_block(bytes), device_block(KIB),   device_block(KIB)};
}

static void fit_users_type(arrays a, size_t size)
{
    static const char identity[MC_MAX_ELEMENT_BYTES];
    char source[64];
    (void)snprintf(source, sizeof source, "typedef struct { uint64_t at[%zu]; } item;", size / 8);
    mc_element item = mc_custom_element("item", size, source);
    mc_op op = mc_custom_op(item, "a.at[0] += b.at[0]; return a;", identity);
    mc_order order = mc_custom_order(item, "return a.at[0] < b.at[0];");
    FITS(mc_inclusive_scan(queue, op, a.in, MANY, a.out));
    FITS(mc_segmented_reduce(queue, op, a.in, MANY, a.offsets, 2, a.out));
    FITS(mc_reduce_by_key(queue, mc_equal(MC_U8), op, a.keys, a.in, MANY, a.more, a.out, a.count));
    FITS(mc_sort(queue, order, a.keys, MANY));
    FITS(mc_segmented_sort(queue, order, a.keys, a.in, 4, MANY, a.offsets, 2));
}

static void fit_scalar(arrays a, mc_type type, size_t size)
{
    mc_order order = mc_ascending(type);
    mc_predicate odd = mc_custom_predicate(mc_scalar(type), "return x & 1;", NULL);
    FITS(mc_sort(queue, order, a.keys, 1500));
    FITS(mc_sort(queue, order, a.keys, MANY));
    FITS(mc_sort_pairs(queue, order, a.keys, a.in, 16, FEW));
    FITS(mc_sort_pairs(queue, order, a.keys, a.in, 16, MANY));
    FITS(mc_top_k(queue, order, a.keys, NULL, 0, MANY, 1, a.out, NULL));
    FITS(mc_find_extreme(queue, mc_min(type), a.in, MANY, a.out, a.count));
    FITS(mc_partition_three_way(queue, odd, odd, a.in, MANY, a.out, a.count));
    FITS(mc_histogram_even(queue, type, a.in, MANY, &(uint64_t){0}, &(uint64_t){99}, 9, a.out));
}

TestSuite(gpu_programs, .init = open_gpu, .fini = close_device);

Test(gpu_programs, algorithms_fit_the_least_local_memory_that_a_device_may_have)
{
    arrays a = make_arrays();
    fit_users_type(a, 32);
    fit_users_type(a, 128);
    fit_users_type(a, MC_MAX_ELEMENT_BYTES);
    fit_scalar(a, MC_U32, 4);
}

Test(gpu_programs, algorithms_tell_the_compiler_their_group_size)
{
    arrays a = make_arrays();
    cr_assert_eq(mc_sort(queue, mc_ascending(MC_F32), a.keys, MANY), MC_ERROR_BUILD);
    cr_assert_not_null(strstr(COMPILE(AMD, "-O0"), "\"amdgpu-flat-work-group-size\"=\"256,256\""));
}

static void take_heap_program(void)
{
    mc_program *program;
    cr_assert_eq(mc_program_build(device, SOURCE(MC_KERNEL void churn(mc_heap_ref heap) {
                                      mc_heap_free(heap, mc_heap_malloc(heap, mc_global_id()));
                                  }),
                                  NULL, &program),
                 MC_ERROR_BUILD);
}

Test(gpu_programs, the_heap_has_device_wide_fences_on_nvidia)
{
    take_heap_program();
    cr_assert_not_null(strstr(COMPILE(NVIDIA, "-O0"), "membar.gl"));
}

/* Built-in functions stay calls, whose mangled names show their parameters. */
static void expect_scoped_atomics(const char *code)
{
    cr_assert_not_null(strstr(code, "atomic_load_explicit"));
    cr_assert_not_null(strstr(code, "atomic_fetch_or_explicit"));
    cr_assert_not_null(strstr(code, "atomic_work_item_fence"));
    cr_assert_null(strstr(code, "atomic_orP"));
    cr_assert_null(strstr(code, "load volatile"));
}

Test(gpu_programs, the_heap_names_the_scope_of_its_atomics_wherever_it_can)
{
    take_heap_program();
    expect_scoped_atomics(COMPILE(AMD, "-O0"));
    expect_scoped_atomics(COMPILE(SPIR, "-cl-std=CL3.0", "-O0"));
    cr_assert_null(strstr(COMPILE(SPIR, "-cl-std=CL1.2", "-O0"), "load volatile"));
}

Test(gpu_programs, float_algorithms_need_no_double)
{
    arrays a = make_arrays();
    cr_assert_eq(mc_histogram_even(queue, MC_F32, a.in, MANY, &(float){0}, &(float){1}, 9, a.out),
                 MC_ERROR_BUILD);
    cr_assert_null(strstr(COMPILE(SPIR, "-cl-std=CL3.0", "-O0"), " double "));
}

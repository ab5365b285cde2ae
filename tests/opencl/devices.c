/* Devices that have less, or more, than the installed one. Each test poses before its first call.
 */
#include <math.h>
#include <stdlib.h>

#include "common.h"

#include <criterion/redirect.h>

static void expect_no_device(const char *reason)
{
    FAILS(mc_device_default(&device), MC_ERROR_NO_DEVICE, reason);
}

Test(devices, no_driver_is_no_device)
{
    driver.platform_failure = CL_PLATFORM_NOT_FOUND_KHR;
    expect_no_device("no OpenCL driver");
}

Test(devices, a_broken_driver_is_no_device)
{
    driver.platform_failure = CL_INVALID_VALUE;
    expect_no_device("CL_INVALID_VALUE");
}

Test(devices, opencl_3_without_svm_is_unusable)
{
    POSE(CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities, 0);
    POSE_TEXT(CL_DEVICE_NAME, "Plain");
    expect_no_device("(Plain) is unusable: it has no shared virtual memory");
}

Test(devices, opencl_1_2_is_not_asked_about_svm)
{
    POSE_TEXT(CL_DEVICE_VERSION, "OpenCL 1.2 Old");
    pose(CL_DEVICE_SVM_CAPABILITIES, NULL, 0);
    expect_no_device("no shared virtual memory");
}

Test(devices, narrow_addresses_are_unusable)
{
    POSE(CL_DEVICE_ADDRESS_BITS, cl_uint, 32);
    expect_no_device("64-bit");
}

Test(devices, coarse_grained_svm_serves_device_memory_only, .fini = close_device)
{
    POSE(CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    open_device();
    void *block;
    FAILS(mc_device_supports(device, MC_CAN_HOST_MEMORY), MC_ERROR_UNSUPPORTED, "fine-grained");
    FAILS(mc_memory_alloc(device, MC_MEMORY_HOST, 64, &block), MC_ERROR_UNSUPPORTED,
          "fine-grained");
    FAILS(mc_memory_alloc(device, MC_MEMORY_SHARED, 64, &block), MC_ERROR_UNSUPPORTED,
          "fine-grained");

    OK(mc_alloc(queue, 64, &block));
    OK(mc_fill(queue, block, "\1\2\3\4", 4, 64));
    OK(MC_LAUNCH(queue, build_add(), 1, 1, block, 1));
    cr_assert_eq(word_at(block), 0x04030202);
    OK(mc_free(queue, block));
}

Test(devices, memory_needs_no_compiler, .fini = close_device)
{
    POSE(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, CL_FALSE);
    open_device();
    mc_program *program;
    FAILS(mc_program_build(device, "", NULL, &program), MC_ERROR_UNSUPPORTED, "no compiler");
    cr_assert_eq(word_at(device_block(4)), 0);
}

Test(devices, the_context_waits_for_its_first_use)
{
    uint64_t bytes;
    OK(mc_device_default(&device));
    OK(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &bytes));
    cr_assert(supports(MC_CAN_BUILD) && supports(MC_CAN_WRAP));
    cr_assert_eq(driver.contexts_created, 0);
    open_device();
    device_block(4);
    cr_assert_eq(driver.contexts_created, 1);
    close_device();
}

Test(devices, extensions_give_the_uuid_and_the_free_memory)
{
    static const size_t free_kibibytes[2] = {3000, 1000};
    POSE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT);
    POSE_TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_device_uuid cl_amd_device_attribute_query");
    pose(CL_DEVICE_UUID_KHR, "0123456789abcdef", CL_UUID_SIZE_KHR);
    pose(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, free_kibibytes, sizeof free_kibibytes);

    uint8_t uuid[16];
    uint64_t type, bytes;
    OK(mc_device_default(&device));
    OK(mc_device_get(device, MC_DEVICE_TYPE, &type));
    OK(mc_device_get(device, MC_DEVICE_FREE_BYTES, &bytes));
    OK(mc_device_uuid(device, uuid));
    cr_assert_eq(type, MC_DEVICE_GPU);
    cr_assert_eq(bytes, 3000 * KIB);
    cr_assert_arr_eq(uuid, "0123456789abcdef", sizeof uuid);
}

Test(devices, an_extension_with_a_longer_name_is_another)
{
    POSE_TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_device_uuid_next");
    pose(CL_DEVICE_UUID_KHR, "0123456789abcdef", CL_UUID_SIZE_KHR);
    uint8_t uuid[16];
    OK(mc_device_default(&device));
    cr_assert_eq(mc_device_uuid(device, uuid), MC_ERROR_UNSUPPORTED);
    FAILS(mc_device_supports(device, MC_CAN_REPORT_FREE_BYTES), MC_ERROR_UNSUPPORTED,
          "free memory");
}

Test(devices, no_more_is_promised_than_the_device_has)
{
    POSE(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, 10 * MIB);
    POSE(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 8 * MIB);
    uint64_t largest;
    void *first, *second;
    OK(mc_device_default(&device));
    OK(mc_device_get(device, MC_DEVICE_MAX_ALLOCATION_BYTES, &largest));
    FAILS(mc_memory_alloc(device, MC_MEMORY_DEVICE, largest + 1, &first), MC_ERROR_OUT_OF_MEMORY,
          "one allocation");
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, largest, &first));
    FAILS(mc_memory_alloc(device, MC_MEMORY_DEVICE, 3 * MIB, &second), MC_ERROR_OUT_OF_MEMORY,
          "allocated already");
    OK(mc_memory_free(device, first));
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, 3 * MIB, &second));
    OK(mc_memory_free(device, second));
}

Test(devices, a_gpu_that_allocates_lazily_fails_at_the_allocation)
{
    POSE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU);
    POSE(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, MIB);
    void *block;
    OK(mc_device_default(&device));
    driver.fill_failure = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    FAILS(mc_memory_alloc(device, MC_MEMORY_DEVICE, MIB, &block), MC_ERROR_OUT_OF_MEMORY,
          "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    cr_assert_eq(driver.live_allocations, 0);
    driver.fill_failure = CL_SUCCESS;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, MIB, &block));
    OK(mc_memory_free(device, block));
}

/* The samples lie on, and one step to either side of, each bin's nominal edge. */
Test(devices, even_bins_of_floats_are_the_same_without_double, .fini = close_device)
{
    enum { BINS = 1000, SAMPLES = 3 * (BINS + 1) };
    static const float lower = -0.3F, upper = 0.7F;
    static float samples[SAMPLES];
    static uint64_t expected[BINS], found[BINS];
    for (int i = 0; i < SAMPLES; i++) {
        int edge = i / 3;
        float x = lower + (float)edge / BINS;
        samples[i] = x = i % 3 ? nextafterf(x, i % 3 == 1 ? -1.0F : 1.0F) : x;
        if (lower <= x && x < upper)
            expected[(int)(((double)x - lower) * BINS / ((double)upper - lower))]++;
    }
    POSE_TEXT(CL_DEVICE_EXTENSIONS, "");
    open_device();
    void *in = device_block(sizeof samples), *counts = device_block(sizeof found);
    OK(mc_copy(queue, in, samples, sizeof samples));
    OK(mc_histogram_even(queue, MC_F32, in, SAMPLES, &lower, &upper, BINS, counts));
    download(found, counts, sizeof found);
    cr_assert_arr_eq(found, expected, sizeof found);
}

/* A kernel under validate, on a GPU with these kinds of shared virtual memory. */
static mc_kernel *validated_on_gpu(cl_device_svm_capabilities svm)
{
    setenv("MC_LAYERS", "validate", 1);
    cr_redirect_stderr();
    POSE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU);
    static cl_device_svm_capabilities posed;
    posed = svm;
    pose(CL_DEVICE_SVM_CAPABILITIES, &posed, sizeof posed);
    open_device();
    return build_add();
}

Test(devices, validate_names_host_variables_but_not_the_programs_own_svm, .fini = close_device)
{
    mc_kernel *add = validated_on_gpu(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    static uint32_t fixed;
    uint32_t local;
    FAILS(MC_LAUNCH(queue, add, 1, 1, &local, 1), MC_ERROR_INVALID_ARGUMENT, "ordinary host");
    FAILS(MC_LAUNCH(queue, add, 1, 1, &fixed, 1), MC_ERROR_INVALID_ARGUMENT, "ordinary host");
    void *context;
    OK(mc_device_native(device, &context, NULL));
    void *own = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    OK(MC_LAUNCH(queue, add, 1, 1, own, 1));
    OK(mc_queue_wait(queue));
    clSVMFree(context, own);
}

Test(devices, validate_lets_host_variables_through_with_system_svm, .fini = close_device)
{
    mc_kernel *add =
        validated_on_gpu(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    static uint32_t fixed;
    OK(MC_LAUNCH(queue, add, 1, 1, &fixed, 1));
    OK(mc_queue_wait(queue));
}

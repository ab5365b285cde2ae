/* mc_program_load on the native CPU, with no compiler unless a test brings it back. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "operators.h"
#include "prebuilt.image.h"
#include "program/image.h"
#include "source_only.image.h"

static void start(void)
{
    if (strcmp(criterion_current_suite->name, "without_compiler") == 0)
        setenv("CC", "/dev/null", true);
    open_device();
}

TestSuite(without_compiler, .init = start, .fini = close_device);
TestSuite(with_compiler, .init = start, .fini = close_device);

static mc_program *program;

static char *copy_of(const unsigned char *image, size_t size)
{
    char *copy = malloc(size);
    cr_assert_not_null(copy);
    return memcpy(copy, image, size);
}

/* The image with one word of its header changed. */
static mc_status load_altered(const unsigned char *image, size_t size, size_t offset)
{
    char *copy = copy_of(image, size);
    copy[offset]++;
    mc_status status = mc_program_load(device, copy, size, &program);
    free(copy);
    return status;
}

static void check_kernel(void)
{
    double *out = device_block(sizeof *out), result;
    OK(MC_LAUNCH(queue, kernel_of(program, "store"), 1, 1, out, -3, 0.5, true));
    download(&result, out, sizeof result);
    cr_assert_eq(result, 98.5);
}

static mc_status multiply(mc_op op, uint32_t *result)
{
    uint32_t *items = device_block(6 * sizeof *items);
    OK(mc_copy(queue, items, (uint32_t[]){1, 2, 3, 4, 5}, 5 * sizeof *items));
    mc_status status = mc_reduce(queue, op, items, 5, items + 5);
    download(result, items + 5, sizeof *result);
    return status;
}

Test(without_compiler, launches_are_checked_as_those_of_a_built_program)
{
    cr_assert_not(supports(MC_CAN_BUILD));
    OK(mc_program_load(device, prebuilt, prebuilt_size, &program));
    check_kernel();
    mc_kernel *store = kernel_of(program, "store"), *absent;
    FAILS(MC_LAUNCH(queue, store, 1, 1, NULL, 128, 0, 0), MC_ERROR_INVALID_ARGUMENT,
          "(small): 128 is outside its range, -128 to 127");
    FAILS(MC_LAUNCH(queue, store, 1, 1, NULL, 0, 0, 2), MC_ERROR_INVALID_ARGUMENT, "0 to 1");
    FAILS(MC_LAUNCH(queue, store, 1, 1, NULL), MC_ERROR_INVALID_ARGUMENT, "takes 4 arguments");
    FAILS(mc_program_kernel(program, "elsewhere", &absent), MC_ERROR_INVALID_ARGUMENT, "left");
    OK(mc_program_destroy(program));
}

Test(without_compiler, bytes_may_be_unaligned_and_algorithms_outlive_them_and_the_program)
{
    uint32_t result;
    FAILS(multiply(product(), &result), MC_ERROR_UNSUPPORTED, "give it to mc_program_load first");
    char *block = malloc(prebuilt_size + 1);
    cr_assert_not_null(block);
    OK(mc_program_load(device, memcpy(block + 1, prebuilt, prebuilt_size), prebuilt_size,
                       &program));
    explicit_bzero(block, prebuilt_size + 1);
    free(block);
    check_kernel();
    OK(mc_program_destroy(program));
    OK(multiply(product(), &result));
    cr_assert_eq(result, 120);
}

static mc_status multiply_by_another_operator(uint32_t *result)
{
    OK(mc_program_load(device, prebuilt, prebuilt_size, &program));
    OK(mc_program_destroy(program));
    mc_op other = product();
    other.body = "return a ^ b;";
    return multiply(other, result);
}

Test(without_compiler, a_missing_operator_says_what_to_add)
{
    uint32_t result;
    FAILS(multiply_by_another_operator(&result), MC_ERROR_UNSUPPORTED,
          "add the call to mc_rehearse");
    cr_assert_not_null(strstr(mc_last_error(), "no C compiler"));
    cr_assert_eq(result, 0);
}

Test(with_compiler, a_missing_operator_is_built)
{
    uint32_t result;
    OK(multiply_by_another_operator(&result));
    cr_assert_eq(result, 1);
}

Test(without_compiler, a_missing_target_says_what_to_add)
{
    FAILS(mc_program_load(device, source_only, source_only_size, &program), MC_ERROR_UNSUPPORTED,
          "add native_cpu:");
    cr_assert_null(program);
}

Test(with_compiler, the_source_stands_in_for_a_missing_target)
{
    OK(mc_program_load(device, source_only, source_only_size, &program));
    check_kernel();
    OK(mc_program_destroy(program));
}

Test(with_compiler, other_versions_are_refused)
{
    FAILS(load_altered(prebuilt, prebuilt_size, offsetof(kit_image_header, format)),
          MC_ERROR_UNSUPPORTED, "has format 2, and this library reads format 1");
    FAILS(load_altered(prebuilt, prebuilt_size, offsetof(kit_image_header, heap_layout)),
          MC_ERROR_UNSUPPORTED, "heap layout");
}

Test(with_compiler, the_source_stands_in_for_another_heap_layout)
{
    OK(load_altered(source_only, source_only_size, offsetof(kit_image_header, heap_layout)));
    check_kernel();
    OK(mc_program_destroy(program));
}

Test(without_compiler, damage_is_found)
{
    const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;
    FAILS(mc_program_load(device, NULL, 0, &program), invalid, "image is NULL");
    FAILS(mc_program_load(device, prebuilt, prebuilt_size, NULL), invalid, "program is NULL");
    FAILS(mc_program_load(device, prebuilt, sizeof(void *), &program), invalid, "no image");
    FAILS(load_altered(prebuilt, prebuilt_size, 0), invalid, "no image");
    FAILS(mc_program_load(device, prebuilt, prebuilt_size - 1, &program), invalid, "should have");
    for (size_t i = offsetof(kit_image_header, size); i < source_only_size; i++)
        FAILS(load_altered(source_only, source_only_size, i), invalid, "damaged");
    FAILS(load_altered(prebuilt, prebuilt_size, prebuilt_size - 1), invalid, "checksum");
}

/* Each cut has a header that agrees with it, as if a faulty tool had made it. */
Test(without_compiler, a_sealed_piece_of_an_image_is_malformed)
{
    const size_t header = sizeof(kit_image_header);
    for (size_t size = 0; size < source_only_size - header; size++) {
        kit_buffer cut = kit_image_seal(&(kit_buffer){(char *)source_only + header, .size = size});
        FAILS(mc_program_load(device, cut.bytes, cut.size, &program), MC_ERROR_INVALID_ARGUMENT,
              "malformed");
        free(cut.bytes);
    }
}

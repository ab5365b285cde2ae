/* What reaches the driver's compiler. A program that fails to build is never cached. */
#include <stdlib.h>

#include "common.h"
#include "files.h"
#include "scratch.h"

TestSuite(programs, .fini = close_device);

static void expect_language(const char *options, const char *flags)
{
    mc_program *program;
    open_device();
    FAILS(mc_program_build(device, "#error stop here\n", options, &program), MC_ERROR_BUILD,
          "stop here");
    cr_assert_str_eq(driver.last_build_options, flags);
}

Test(programs, opencl_3_gets_the_newest_language_it_lists)
{
    static const cl_name_version languages[] = {{CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"}};
    POSE_TEXT(CL_DEVICE_VERSION, "OpenCL 3.0 New");
    pose(CL_DEVICE_OPENCL_C_ALL_VERSIONS, languages, sizeof languages);
    expect_language(NULL, " -cl-std=CL3.0");
}

Test(programs, opencl_2_gets_the_language_it_names)
{
    POSE_TEXT(CL_DEVICE_VERSION, "OpenCL 2.0 Older");
    POSE_TEXT(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 Older");
    pose(CL_DEVICE_OPENCL_C_ALL_VERSIONS, NULL, 0);
    expect_language(NULL, " -cl-std=CL1.2");
}

Test(programs, the_caller_s_choice_of_language_stands)
{
    expect_language("-cl-std=CL1.2", " -cl-std=CL1.2");
}

Test(programs, macros_and_folders_may_hold_spaces, .init = open_device)
{
    open_scratch_like("/tmp/mc opencl XXXXXX");
    write_file(in_scratch("%s/base.h"), "#define BASE 1000\n");
    const char *options =
        in_scratch("-I'%s' '-DSUM=20 + 10' -D ONE '-DTEXT=\"a b\"' -DGONE -UGONE");
    mc_program *program = build("#include <mc/kernel.h>\n#include <base.h>\n#ifndef GONE\n"
                                "MC_KERNEL void put(MC_GLOBAL uint32_t *to)\n"
                                "{ *to = BASE + SUM + ONE + 100 * sizeof TEXT; }\n#endif\n",
                                options);
    close_scratch();
    void *result = device_block(4);
    OK(MC_LAUNCH(queue, kernel_of(program, "put"), 1, 1, result));
    cr_assert_eq(word_at(result), 1431);
}

Test(programs, options_that_cannot_work_are_named, .init = open_device)
{
    mc_program *program;
    FAILS(mc_program_build(device, "", "-no-such-option", &program), MC_ERROR_BUILD,
          "-no-such-option");
    FAILS(mc_program_build(device, "", "'-w -w'", &program), MC_ERROR_BUILD, "quote");
}

Test(programs, a_kernel_may_be_called_like_a_built_in_function, .init = open_device)
{
    mc_program *program = build(SOURCE(
                                    MC_KERNEL void step(MC_GLOBAL uint32_t * to) {
                                        *to = 1;
                                    } MC_KERNEL void select(MC_GLOBAL uint32_t * to) { *to += 2; }),
                                NULL);
    void *result = device_block(4);
    OK(MC_LAUNCH(queue, kernel_of(program, "step"), 1, 1, result));
    OK(MC_LAUNCH(queue, kernel_of(program, "select"), 1, 1, result));
    cr_assert_eq(word_at(result), 3);
}

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "helpers.h"

static const char answer[] =
    SOURCE(MC_KERNEL void answer(MC_GLOBAL int32_t *out) { *out = VALUE; });

/* Each test has an empty cache, so that its builds reach the compiler. */
static void set_up(void)
{
    enter_scratch();
    setenv("MC_CACHE_DIR", in_scratch("%s/cache"), 1);
    open_device();
}

static void tear_down(void)
{
    close_device();
    close_scratch();
}

TestSuite(compiler, .init = set_up, .fini = tear_down);

static int32_t run(mc_program *program, const char *name)
{
    int32_t out = -1;
    OK(MC_LAUNCH(queue, kernel_of(program, name), 1, 1, &out));
    return out;
}

static void expect_refusal(const char *source, mc_status status, const char *text)
{
    mc_program *program;
    FAILS(mc_program_build(device, source, "-DVALUE=1", &program), status, text);
}

/* Makes CC a shell script. */
static void use_script(const char *text)
{
    write_file("my compiler", text);
    setenv("CC", in_scratch("%s/my compiler"), 1);
}

Test(compiler, without_one_all_else_works_and_a_later_one_is_found)
{
    setenv("CC", "no-such-compiler", 1);
    FAILS(mc_device_supports(device, MC_CAN_BUILD), MC_ERROR_UNSUPPORTED, "no-such-compiler");
    expect_refusal(answer, MC_ERROR_UNSUPPORTED, "set CC");
    cr_assert_eq(*(char *)device_block(1), 0);
    setenv("CC", "true", 1);
    expect_refusal(answer, MC_ERROR_UNSUPPORTED, "gcc or clang");
    setenv("CC", " env  " C_COMPILER " -DVALUE=6", 1);
    cr_assert_eq(run(build(answer, NULL), "answer"), 6);
}

Test(compiler, one_that_does_not_know_this_cpu_still_serves)
{
    use_script("#!/bin/sh\ncase \"$*\" in *=native*) exit 1;; esac\nexec " C_COMPILER " \"$@\"\n");
    cr_assert_eq(run(build(answer, "-DVALUE=2"), "answer"), 2);
}

Test(compiler, success_and_failure_are_told_apart_with_sigchld_ignored)
{
    signal(SIGCHLD, SIG_IGN);
    cr_assert_eq(run(build(answer, "-DVALUE=3"), "answer"), 3);
    expect_refusal(SOURCE(MC_KERNEL void k(void) { missing_variable = 1; }), MC_ERROR_BUILD,
                   "missing_variable");
}

Test(compiler, a_library_cut_short_is_refused)
{
    use_script("#!/bin/sh\n" C_COMPILER " \"$@\" && truncate -c -s 5000 \"$TMPDIR/program.so\"\n");
    expect_refusal(answer, MC_ERROR_BUILD, "no library");
}

Test(compiler, temporary_files_go_away_and_a_missing_folder_does_no_harm)
{
    cr_assert_eq(mkdir("a b;$(c)", 0700), 0);
    setenv("TMPDIR", in_scratch("%s/a b;$(c)"), 1);
    cr_assert_eq(run(build(answer, "-DVALUE=4"), "answer"), 4);
    expect_refusal("nonsense", MC_ERROR_BUILD, "error");
    cr_assert_eq(rmdir("a b;$(c)"), 0);
    cr_assert_eq(run(build(answer, "-DVALUE=5"), "answer"), 5);
}

Test(compiler, missing_functions_are_build_errors)
{
    expect_refusal(SOURCE(MC_KERNEL void k(void) { undeclared(); }), MC_ERROR_BUILD, "undeclared");
    expect_refusal(SOURCE(void nowhere(void); MC_KERNEL void k(void) { nowhere(); }),
                   MC_ERROR_BUILD, "nowhere");
}

Test(compiler, a_programs_names_clash_with_neither_the_c_library_nor_the_glue)
{
    mc_program *program = build(
        "#include <mc/kernel.h>\n"
        "#define size 1\n#define group 2\n#define item 3\n#define call 4\n"
        "int32_t getpid(void) { return 7; }\n"
        "MC_KERNEL void y1(MC_GLOBAL int32_t *out) { *out = lround(cbrt(-*out * 8.0)); }\n"
        "MC_KERNEL void free(MC_GLOBAL int32_t *out) { *out = getpid(); }\n"
        "MC_KERNEL void select(MC_GLOBAL int32_t *out) { *out = size + group + item + call; }",
        NULL);
    cr_assert_eq(run(program, "y1"), 2);
    cr_assert_eq(run(program, "free"), 7);
    cr_assert_eq(run(program, "select"), 10);
}

Test(compiler, a_library_that_stays_loaded_is_not_taken_for_the_next)
{
    mc_program *first;
    OK(mc_program_build(device, answer, "-DVALUE=1 -Wl,-z,nodelete", &first));
    cr_assert_eq(run(first, "answer"), 1);
    OK(mc_program_destroy(first));
    cr_assert_eq(run(build(answer, "-DVALUE=2"), "answer"), 2);
}

Test(compiler, each_program_keeps_its_own_thread_local_storage)
{
    static const char source[] = SOURCE(
        static __thread int32_t total; __attribute__((constructor)) static void start(void) {
            total = VALUE;
        } MC_KERNEL void next(MC_GLOBAL int32_t * out) { *out = ++total; });
    mc_program *lasting = build(source, "-DVALUE=100"), *passing;
    for (int32_t i = 1; i <= 3; i++) {
        cr_assert_eq(run(lasting, "next"), 100 + i);
        for (int again = 0; again < 2; again++) {
            OK(mc_program_build(device, source, "-DVALUE=7", &passing));
            cr_assert_eq(run(passing, "next"), 8);
            OK(mc_program_destroy(passing));
        }
    }
}

Test(compiler, there_can_be_more_programs_than_descriptors)
{
    mc_program *programs[400];
    size_t descriptors = count_entries("/proc/self/fd");
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){300, 300}), 0);
    for (size_t i = 0; i < 400; i++)
        OK(mc_program_build(device, answer, i % 2 ? "-DVALUE=1" : "-DVALUE=0", &programs[i]));
    for (size_t i = 0; i < 400; i++) {
        cr_assert_eq(run(programs[i], "answer"), (int32_t)(i % 2));
        OK(mc_program_destroy(programs[i]));
    }
    cr_assert_eq(count_entries("/proc/self/fd"), descriptors);
}

Test(compiler, a_kernel_without_barriers_is_vectorised)
{
#ifdef SANITIZED
    cr_skip_test("sanitizers keep loops scalar");
#endif
#ifdef __clang__
    const char *options = "-fsave-optimization-record -foptimization-record-file=remarks";
    const char *remark = "vectorized loop";
#else
    const char *options = "-fopt-info-vec=remarks", *remark = "loop vectorized";
#endif
    setenv("CC", C_COMPILER, 1);
    build(SOURCE(MC_KERNEL void saxpy(MC_GLOBAL float *y, MC_GLOBAL const float *x, float a) {
              y[mc_global_id()] += a * x[mc_global_id()];
          }),
          options);
    static char text[1 << 20];
    FILE *file = fopen("remarks", "re");
    cr_assert(file && fread(text, 1, sizeof text - 1, file) && fclose(file) == 0);
    cr_assert(strstr(text, remark), "%s", text);
}

/* Building: logs, options, conditionals, the user's headers and the cache. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"
#include "slow.h"

#define HEADER "#include <mc/kernel.h>\n"
#define STORE(value) "MC_KERNEL void store(MC_GLOBAL uint32_t *word) { *word = " value "; }\n"

static void set_up(void)
{
    open_scratch();
    cr_assert_eq(setenv("MC_CACHE_DIR", scratch, 1), 0);
    open_device_for_kernels();
}

static void tear_down(void)
{
    close_device();
    close_scratch();
}

TestSuite(programs, .init = set_up, .fini = tear_down);

static void write_header(const char *text)
{
    FILE *file = fopen(in_scratch("%s/mine.h"), "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static uint32_t run(const char *source, const char *options)
{
    uint32_t *word = device_block(sizeof *word);
    OK(MC_LAUNCH(queue, kernel_of(build(source, options), "store"), 1, 1, word));
    return read_word(queue, word);
}

static void expect_no_build(const char *source, const char *options, const char *text)
{
    mc_program *program = (mc_program *)&program;
    FAILS(mc_program_build(device, source, options, &program), MC_ERROR_BUILD, text);
    cr_assert_null(program);
}

Test(programs, the_log_has_the_users_own_line_numbers)
{
    expect_no_build("\xEF\xBB\xBF" HEADER "#if 0\r\n" HEADER
                    "MC_KERNEL void unused(int a, float b) {}\r\n"
                    "#endif\r\n"
                    "MC_KERNEL void good(size_\\\r\nt a, bool b) {\n"
                    "    a = b;\n"
                    "    a = no_such_name;\n"
                    "}",
                    NULL, "no_such_name");
    cr_assert(strstr(mc_last_error(), "<source>:9:") || strstr(mc_last_error(), "<source>(9)"),
              "%s", mc_last_error());
    expect_no_build(HEADER "\nMC_KERNEL void k(struct pair both) {}", NULL,
                    "<source>:3: parameter 1 (both) of kernel k must be");
}

Test(programs, bad_arguments_and_names)
{
    const mc_status invalid = MC_ERROR_INVALID_ARGUMENT;
    mc_program *program;
    FAILS(mc_program_build(device, NULL, NULL, &program), invalid, "source is NULL");
    FAILS(mc_program_build(device, "", NULL, NULL), invalid, "program is NULL");
    FAILS(mc_program_build(device, "", "-DA='b", &program), invalid, "quote");

    program = build(HEADER STORE("1") "#ifdef ABSENT\nMC_KERNEL void maybe(struct s x) {}\n"
                                      "MC_KERNEL void absent(void) {}\n#endif",
                    NULL);
    mc_kernel *kernel = kernel_of(program, "store");
    cr_assert_eq(kernel_of(program, "store"), kernel);
    FAILS(mc_program_kernel(program, "stor", &kernel), invalid, "its kernels: store");
    cr_assert_null(kernel);
    FAILS(mc_program_kernel(program, "absent", &kernel), invalid, "left this kernel out");
    FAILS(mc_program_kernel(program, NULL, &kernel), invalid, "name is NULL");
}

Test(programs, options_reach_the_compiler_as_text)
{
    cr_assert_eq(run(HEADER STORE("A * B"), " -DA='(1 + 2)'\t-D B=(12|1)&~4 "), (3 * 13) & ~4);
}

Test(programs, the_users_macros_leave_the_headers_alone)
{
    static const char source[] =
        "#define heap 100\n#define p(a) a\n" HEADER STORE("p(heap) + TWICE(size) + count + value");
    cr_assert_eq(run(source, "-Dsize=9 -Dsize=4 -Dcount -Dvalue=20 -D'TWICE(a)=2*a' -Dword -Uword "
                             "-Dunused=\\\\ -Dptr=1"),
                 129);
}

Test(programs, pragmas_may_open_a_kernel)
{
    static const char source[] = HEADER "MC_KERNEL void store(MC_GLOBAL uint32_t *word) {\n"
                                        "#pragma STDC FP_CONTRACT OFF\n#pragma unroll\n"
                                        "for (int i = 0; i < 3; i++) *word += 2; }";
    cr_assert_eq(run(source, NULL), 6);
}

Test(programs, options_choose_the_types_of_parameters)
{
    static const char source[] = HEADER "#if defined(WIDE) && WIDE > 1\ntypedef double real;\n"
                                        "#else\ntypedef float real;\n#endif\n"
                                        "MC_KERNEL void k(MC_GLOBAL uint32_t *word, real x\n"
                                        "#ifdef WIDE\n, INDEX y\n#endif\n"
                                        ") { *word = (uint32_t)x + y; }";
    uint32_t *word = device_block(sizeof *word);
    mc_kernel *kernel = kernel_of(build(source, "-DWIDE=2 -DINDEX=short"), "k");
    OK(MC_LAUNCH(queue, kernel, 1, 1, word, 123456789.0, -9));
    cr_assert_eq(read_word(queue, word), 123456780);
}

/* The scanner takes MC_KERNEL_H for undefined, and the compiler knows better. */
#define IF_UNSEEN(truth, guess) HEADER "#ifdef MC_KERNEL_H\n" truth "\n#else\n" guess "\n#endif\n"
#define UNSEEN_TYPE(truth, guess) \
    IF_UNSEEN("typedef " truth " t;", "typedef " guess " t;") "MC_KERNEL void k(t x) {}"

Test(programs, a_wrong_guess_at_a_type_fails_the_build)
{
    static const char *const sources[] = {
        UNSEEN_TYPE("double", "float"),
        UNSEEN_TYPE("int", "float"),
        UNSEEN_TYPE("long", "double"),
        UNSEEN_TYPE("float", "int"),
        UNSEEN_TYPE("unsigned short", "short"),
        UNSEEN_TYPE("int8_t", "uint8_t"),
        UNSEEN_TYPE("double", "MC_GLOBAL int *"),
        UNSEEN_TYPE("MC_GLOBAL int *", "uint64_t"),
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        expect_no_build(sources[i], NULL, "<checks that k has");
}

Test(programs, a_wrong_guess_at_a_signature_fails_the_build)
{
    expect_no_build(IF_UNSEEN("MC_KERNEL void k(int x) {}", "MC_KERNEL void k(float x) {}"), NULL,
                    "the signature of kernel k depends on a macro");
    expect_no_build(IF_UNSEEN("MC_KERNEL void k(int x)", "MC_KERNEL void k(float x)") "{}", NULL,
                    "depends on a macro");
    expect_no_build(HEADER "MC_KERNEL void k(int x\n#ifdef MC_KERNEL_H\n, int y\n#endif\n) {}",
                    NULL, "depends on a macro");
    expect_no_build(
        IF_UNSEEN("#define MORE , int y", "#define MORE") "MC_KERNEL void k(int x MORE) {}", NULL,
        "<checks that k has");
}

Test(programs, a_wrong_guess_that_changes_no_signature_is_harmless)
{
    static const char source[] =
        "#ifdef __LINE__\n#define ONE 1\n#else\n#define ONE 3\n#endif\n" IF_UNSEEN(STORE("ONE"),
                                                                                   STORE("2"));
    cr_assert_eq(run(source, NULL), 1);
}

Test(programs, the_users_headers_are_never_stale)
{
    static const char source[] = HEADER "#include \"mine.h\"\n" STORE("VALUE");
    write_header("#define VALUE 1\n");
    cr_assert_eq(run(source, in_scratch("-I %s")), 1);
    write_header("#define VALUE 2\n");
    cr_assert_eq(run(source, in_scratch("-I %s")), 2);
}

#define AWKWARD "a b;$(exit) `c` *&|>,#"

Test(programs, paths_and_texts_pass_through_no_shell)
{
    static const char source[] = HEADER "#include \"mine.h\"\n" STORE("VALUE + sizeof TEXT");
    cr_assert_eq(mkdir(in_scratch("%s/" AWKWARD), 0700), 0);
    write_header("#define VALUE 100\n");
    cr_assert_eq(chdir(scratch), 0);
    cr_assert_eq(rename("mine.h", AWKWARD "/mine.h"), 0);
    cr_assert_eq(setenv("TMPDIR", in_scratch("%s/" AWKWARD), 1), 0);
    cr_assert_eq(run(source, in_scratch("-I '%s/" AWKWARD "' '-DTEXT=\"" AWKWARD "\"'")),
                 100 + sizeof AWKWARD);
}

/* A build that misses the cache replaces the file, and so its inode. */
static struct stat only_entry(char path[200])
{
    glob_t found;
    struct stat status;
    cr_assert_eq(glob(in_scratch("%s/*.mc-kernel"), 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, 1);
    snprintf(path, 200, "%s", found.gl_pathv[0]);
    globfree(&found);
    cr_assert_eq(stat(path, &status), 0);
    return status;
}

Test(programs, the_cache_serves_the_same_build_and_no_other)
{
    static const char source[] = HEADER STORE("VALUE");
    char path[200];
    cr_assert_eq(run(source, "-DVALUE=1"), 1);
    struct stat first = only_entry(path);
    cr_assert_eq(run(source, "-DVALUE=1"), 1);
    cr_assert_eq(only_entry(path).st_ino, first.st_ino);

    cr_assert_eq(truncate(path, first.st_size / 2), 0);
    cr_assert_eq(run(source, "-DVALUE=1"), 1);
    cr_assert_neq(only_entry(path).st_ino, first.st_ino);
    cr_assert_eq(run(source, "-DVALUE=2"), 2);
}

Test(programs, the_cache_keeps_an_algorithm)
{
    char path[200];
    uint32_t *word = device_block(sizeof *word);
    mc_map seven = mc_custom_map(mc_scalar(MC_U32), mc_scalar(MC_U32), "return 7;", NULL);
    OK(mc_transform(queue, seven, word, 1, word));
    cr_assert_gt(only_entry(path).st_size, 0);
}

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "program/scanner/scanner.h"

#define K(parameters) "MC_KERNEL void k(" parameters ") {}\n"

typedef struct {
    const char *source;
    const char *expected;
    const char *options;
} example;

static mc_status scan_with(const char *source, const char *text, kit_scan *scan)
{
    kit_options options;
    cr_assert_eq(kit_options_split(text, &options), MC_OK);
    mc_status status = kit_scan_source(source, &options, scan);
    free(options.words);
    return status;
}

static void describe(kit_buffer *text, const mc_signature *kernel)
{
    static const char *const types[] = {"i8",  "u8",  "i16", "u16",  "i32", "u32",
                                        "i64", "u64", "f16", "bf16", "f32", "f64"};
    kit_print(text, "%s(", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const mc_parameter *parameter = &kernel->parameters[i];
        const char *kinds[] = {"*", "heap", types[parameter->type]};
        kit_print(text, "%s%s %s", i ? ", " : "", kinds[parameter->kind], parameter->name);
    }
    kit_print(text, ")");
}

static void expect_readings(const example *examples, size_t count)
{
    for (const example *one = examples; one < examples + count; one++) {
        kit_scan scan;
        kit_buffer reading = {0};
        kit_print(&reading, "%s",
                  scan_with(one->source, one->options, &scan) == MC_OK ? "" : kit_cause());
        for (size_t i = 0; i < scan.kernel_count; i++)
            describe(&reading, &scan.signatures[i]);
        bool refusal = one->expected[0] == '<';
        cr_expect(strncmp(reading.bytes, one->expected, strlen(one->expected) + !refusal) == 0,
                  "%s\nwas read as\n%s\nand not as\n%s", one->source, reading.bytes, one->expected);
        free(reading.bytes);
        kit_scan_release(&scan);
    }
}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const example spellings[] = {
    {"", ""},
    {K("") "MC_KERNEL void j(void) {}", "k()j()"},
    {K("char a, signed char b, char unsigned c, short int d, unsigned short e"),
     "k(i8 a, i8 b, u8 c, i16 d, u16 e)"},
    {K("signed a, unsigned b, long c, long unsigned int long d, const long long int e"),
     "k(i32 a, u32 b, i64 c, u64 d, i64 e)"},
    {K("size_t a, ptrdiff_t b, uint c, uint16_t const d, bool e, float f, double g"),
     "k(u64 a, i64 b, u32 c, u16 d, u8 e, f32 f, f64 g)"},
    {K("mc_heap_ref a, MC_GLOBAL const struct s *const __restrict__ b, void **c, int d[4][2]"),
     "k(heap a, * b, * c, * d)"},
    {"MC_KERNEL __attribute__((reqd_work_group_size(8, 1, 1))) void __launch_bounds__(8)\n"
     "k(int a __attribute__((unused))) {}",
     "k(i32 a)"},
    {"MC_KERNEL void k(int, float *);\n" K("int a, float *b") "MC_KERNEL void j(int a);",
     "k(i32 a, * b)"},
    {"\xEF\xBB\xBF#define T float\r\nMC_KER\\\r\nNEL void k(T a, in\\ \nt b)\r{}",
     "k(f32 a, i32 b)"},
    {"/* " K("") "*/ // \\\n" K("") "char s[] = \"\\\" MC_KERNEL\", c = '\"';" K("int/*,*/a"),
     "k(i32 a)"},
    {"#error don't\n#pragma x /*\n" K("") "*/\nint MY_MC_KERNEL, MC_KERNELS;", ""},
};

Test(scanner, reads_every_spelling)
{
    expect_readings(spellings, KIT_COUNT(spellings));
}

static const example aliases[] = {
    {"typedef unsigned a; typedef const a b, *c, d; typedef mc_heap_ref e;" K("b w, c x, d y, e z"),
     "k(u32 w, * x, u32 y, heap z)"},
    {"typedef MC_GLOBAL float *a, b; typedef int c[3];" K("a x, b y, c z"), "k(* x, f32 y, * z)"},
    {"typedef int t; void f() { typedef float t; }" K("t x"), "k(i32 x)"},
    {"typedef struct { float x; } s;" K("s *p"), "k(* p)"},
    {"#define A B\n#define B unsigned\n#define N n\n" K("A short N"), "k(u16 n)"},
    {"#define T int\n" K("T x") "#undef T\ntypedef float T;\nMC_KERNEL void j(T x) {}",
     "k(i32 x)j(f32 x)"},
    {"#define float double\n#define x x\n#define y(a) int\n" K("float x, int y"),
     "k(f64 x, i32 y)"},
    {"#define PAIR int a, float b\n" K("PAIR, char c"), "k(i32 a, f32 b, i8 c)"},
    {"MC_KERNEL void NAME(T x) {}", "j(u64 x)", "-DNAME=j -DT=int -D 'T=unsigned long'"},
    {"#ifndef T\n#define T float\n#endif\n" K("T x"), "k(f32 x)", "-DT=int -UT"},
    {"#ifdef __CUDACC__\n#define T float\ntypedef int u;\n#endif\n" K("T x, u y"),
     "k(f32 x, i32 y)"},
};

Test(scanner, follows_typedefs_and_macros)
{
    expect_readings(aliases, KIT_COUNT(aliases));
}

#define CHOICE(condition) \
    "#if " condition "\ntypedef int t;\n#elif B\ntypedef short t;\n#else\ntypedef float t;\n" \
    "#endif\n" K("t x")

static const example branches[] = {
    {CHOICE("A"), "k(f32 x)"},
    {CHOICE("A"), "k(i32 x)", "-DA -DB"},
    {CHOICE("A"), "k(i16 x)", "-DA=0 -DB"},
    {CHOICE("defined A && !defined(C)"), "k(i32 x)", "-DA=0"},
    {CHOICE("1 + 2 * A == 7 && -1 < 0 && (1 << 4 | 1) == 0x11u && 7 / 2 % 2"), "k(i32 x)", "-DA=3"},
    {CHOICE("A - 1 - 1 ? 0 : 1 / 0 + 1"), "k(i32 x)", "-DA=2"},
    {"#if 0\n#if 1\ntypedef int t;\n#else\n#endif\n#else\ntypedef char t;\n#endif\n" K("t x"),
     "k(i8 x)"},
    {"#if 0\n" K("int x") "#else\n" K("float x") "#endif\n", "k(f32 x)"},
    {"#if 1\n" K("int x") "#else\n" K("float x") "#endif\n", "k(i32 x)"},
    {"#ifdef __CUDACC__\n" K("int x") "#endif\n#if 0\nMC_KERNEL nonsense\n#endif", "k(i32 x)"},
    {"#if A\nMC_KERNEL void k(int x)\n#else\nMC_KERNEL void k(float x)\n#endif\n{}", "k(f32 x)"},
    {K("int x\n#ifdef A\n, int y\n#else\n, float z\n#endif\n"), "k(i32 x, i32 y)", "-DA"},
};

Test(scanner, follows_conditionals)
{
    expect_readings(branches, KIT_COUNT(branches));
}

#define EIGHT "int a, int b, int c, int d, int e, int f, int g, int h, "

static const example refusals[] = {
    {"\n\\\n/*\n*/" K("int a, mystery b"), "<source>:4: parameter 2 (b) of kernel k must be"},
    {K("long double a"), "<source>:1: parameter 1 (a)"},
    {K("struct s a"), "<source>:1: parameter 1 (a)"},
    {K("enum e a"), "<source>:1: parameter 1 (a)"},
    {K("int &a"), "<source>:1: parameter 1 (a)"},
    {K("int a = 1"), "<source>:1: parameter 1"},
    {K("ARRAY(int) a"), "<source>:1: parameter 1 (a)"},
    {K("void (*a)(int, int)"), "<source>:1: parameter 1"},
    {K("unsigned int"), "<source>:1: parameter 1 (?) of kernel k must be a type and then a name"},
    {K("int a,"), "<source>:1: parameter 2"},
    {K("int a, ..."), "<source>:1: parameter 2"},
    {K("MC_LOCAL int *a"), "<source>:1: parameter 1 (a) of kernel k points to local storage"},
    {"typedef bool b;" K("b a"), "<source>:1: parameter 1 (a) of kernel k is a bool"},
    {K(EIGHT EIGHT EIGHT EIGHT "int z"), "<source>:1: kernel k has more than 32"},
    {"MC_KERNEL int k(void) {}", "<source>:1: a kernel must be written as"},
    {"MC_KERNEL void NAME(x)(int a) {}", "<source>:1: a kernel must be written as"},
    {"\r\nMC_KERNEL void k(int a", "<source>:2: a kernel must be written as"},
    {"\n#define MAKE(t) MC_KERNEL void k(t x) {}", "<source>:2: MC_KERNEL cannot be read inside"},
    {K("A x"), "<source>:1: the signature of this kernel is too long",
     "-DA='B B B B B B' -DB='C C C C C C' -DC='D D D D D D' -DD='E E E E E E' -DE="},
};

Test(scanner, refuses_with_line_and_cause)
{
    expect_readings(refusals, KIT_COUNT(refusals));
}

static bool self_contained(const char *source)
{
    kit_scan scan;
    cr_assert_eq(scan_with(source, NULL, &scan), MC_OK);
    bool contained = scan.self_contained;
    kit_scan_release(&scan);
    return contained;
}

Test(scanner, notices_what_the_cache_cannot_see)
{
    static const char *const sources[] = {
        "#include \"a.h\"",        "# /**/ include <a.h>", "#include FILE",
        "#inc\\\nlude \"a.h\"",    "%:include \"a.h\"",    "#include \"math.h\"",
        "#include_next <a>",       "#if 0\n#import <a>",   "#if __has_include(<a.h>)",
        "char when[] = __TIME__;", "#include <",
    };
    for (size_t i = 0; i < KIT_COUNT(sources); i++)
        cr_expect_not(self_contained(sources[i]), "%s", sources[i]);
    cr_expect(self_contained("#include <mc/kernel.h>\n#include <math.h>\n// #include \"a.h\""));
}

static size_t count_pastes(const char *source)
{
    kit_scan scan;
    cr_assert_eq(scan_with(source, NULL, &scan), MC_OK);
    size_t count = 0;
    for (const char *at = scan.source; (at = strstr(at, "#define MC_KERNEL_H\n")); at++)
        count++;
    cr_assert_null(strstr(scan.source, "#include \""));
    kit_scan_release(&scan);
    return count;
}

Test(scanner, pastes_the_header_where_it_is_included)
{
    cr_expect_eq(count_pastes("/* #include <mc/kernel.h> */"), 0);
    cr_expect_eq(count_pastes(" # include \"mc/kernel.h\" // why"), 1);
    cr_expect_eq(count_pastes("#include<mc/kernel.h>\n#include <mc/kernel.h>\n"), 1);
    cr_expect_eq(count_pastes("#if A\n#include <mc/kernel.h>\n#endif\n#include <mc/kernel.h>"), 2);
}

Test(scanner, keeps_the_users_own_line_directives)
{
    kit_scan scan;
    cr_assert_eq(scan_with("#line 40 \"mine.c\"\n\n" K(""), NULL, &scan), MC_OK);
    cr_expect_not_null(strstr(scan.source, "#line 41 \"mine.c\"\n}"), "%s", scan.source);
    kit_scan_release(&scan);
}

Test(scanner, leaves_alone_a_typedef_that_it_cannot_read)
{
    kit_scan scan;
    cr_assert_eq(scan_with("typedef std::size_t n;", NULL, &scan), MC_OK);
    cr_expect_not_null(strstr(scan.source, "typedef std::size_t n;"));
    kit_scan_release(&scan);
}

Test(scanner, reads_twenty_thousand_kernels)
{
    enum { KERNELS = 20000 };
    kit_buffer source = {0};
    for (int i = 0; i < KERNELS; i++)
        kit_print(&source, "typedef float t%d;\nMC_KERNEL void k%d(t%d x) {}\n", i, i, i);
    kit_scan scan;
    cr_assert_eq(scan_with(source.bytes, NULL, &scan), MC_OK);
    cr_assert_eq(scan.kernel_count, KERNELS);
    cr_assert_str_eq(scan.signatures[KERNELS - 1].name, "k19999");
    kit_scan_release(&scan);
    free(source.bytes);
}

/* Most of its value is under the sanitizers. */
Test(scanner, reads_or_refuses_shreds_of_sources)
{
    const example *const groups[] = {spellings, aliases, branches, refusals};
    size_t kernels = 0;
    for (int round = 0; round < 5000; round++) {
        kit_buffer source = {0};
        for (int part = 0; part < 4; part++) {
            const char *text = groups[random() % 4][random() % KIT_COUNT(spellings)].source;
            if (random() % 2) text += (size_t)random() % (strlen(text) + 1);
            size_t length = strlen(text);
            kit_append(&source, text, random() % 2 ? length : (size_t)random() % (length + 1));
        }
        kit_scan scan;
        mc_status status = scan_with(source.bytes, NULL, &scan);
        cr_assert(status == MC_OK || strstr(kit_cause(), "<source>:"), "%s", source.bytes);
        kernels += scan.kernel_count;
        kit_scan_release(&scan);
        free(source.bytes);
    }
    cr_assert_gt(kernels, 0);
}

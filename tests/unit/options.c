#include <criterion/criterion.h>
#include <stdlib.h>

#include "program/buffer.h"
#include "program/options.h"

Test(options, are_split_as_a_shell_would_with_no_expansion)
{
    static const char *const cases[][2] = {
        {NULL, ""},
        {" \t\n", ""},
        {"a b c", "[a][b][c]"},
        {"-DA='x y' -DB=\"it's\" '' -O2", "[-DA=x y][-DB=it's][-O2]"},
        {"-DS=\\\"a\\ b\\\" '\\\"' \\n \\", "[-DS=\"a b\"][\\\"][\\n][\\]"},
        {"-D A=1 -I 'my dir' -U B", "[-DA=1][-Imy dir][-UB]"},
        {"$HOME `id` *;|", "[$HOME][`id`][*;|]"},
    };
    for (size_t i = 0; i < KIT_COUNT(cases); i++) {
        kit_options options;
        kit_buffer joined = {0};
        cr_assert_eq(kit_options_split(cases[i][0], &options), MC_OK);
        for (size_t word = 0; word < options.count; word++)
            kit_print(&joined, "[%s]", options.words[word]);
        cr_expect_str_eq(joined.bytes ? joined.bytes : "", cases[i][1]);
        free(joined.bytes);
        free(options.words);
    }
}

Test(options, that_stop_short_are_refused)
{
    static const char *const cases[] = {"'", "-DA=\"b", "a \"b\\\"", "-O2 -D", "-I ''"};
    for (size_t i = 0; i < KIT_COUNT(cases); i++) {
        kit_options options;
        cr_expect_eq(kit_options_split(cases[i], &options), MC_ERROR_INVALID_ARGUMENT, "%s",
                     cases[i]);
    }
}

static size_t count_kept(const char *text)
{
    kit_options options;
    cr_assert_eq(kit_options_split(text, &options), MC_OK);
    kit_options_drop_macros(&options);
    free(options.words);
    return options.count;
}

Test(options, keep_the_macros_that_headers_must_see)
{
    cr_expect_eq(count_kept("-Dsize=4 -U count -Iinclude"), 1);
    cr_expect_eq(count_kept("-D_GNU_SOURCE -DMC_SOMETHING -DNDEBUG -Dsize=4"), 3);
    cr_expect_eq(count_kept("-Dsize=4 -include mine.h"), 3);
}

static bool self_contained(const char *text)
{
    kit_options options;
    cr_assert_eq(kit_options_split(text, &options), MC_OK);
    bool contained = kit_options_are_self_contained(&options);
    free(options.words);
    return contained;
}

Test(options, that_may_name_files_are_not_self_contained)
{
    static const char *const cases[] = {
        "-I.",      "-include x.h",   "--pre-include=x.h", "@file",         "-Wp,-include,x.h",
        "-Wl,x.o",  "other.c",        "-fplugin=x.so",     "-fprofile-use", "-lm",
        "-specs=x", "-DNOW=__TIME__", "-march=native",
    };
    for (size_t i = 0; i < KIT_COUNT(cases); i++)
        cr_expect_not(self_contained(cases[i]), "%s", cases[i]);
    cr_expect(self_contained("-DA=1 -U B -O3 -Wall -ffast-math -cl-mad-enable --use_fast_math"));
}

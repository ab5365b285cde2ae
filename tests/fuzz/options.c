/* Build options. */
#include "program/options.h"

#include "fuzz.h"

/* Any words, put in quotes, split into the same words again. */
static void expect_round_trip(const kit_options *options)
{
    kit_buffer quoted = {0};
    for (size_t i = 0; i < options->count; i++) {
        FUZZ_CHECK(*options->words[i]);
        kit_print(&quoted, " '");
        for (const char *character = options->words[i]; *character; character++)
            kit_print(&quoted, *character == '\'' ? "'\\%c'" : "%c", *character);
        kit_print(&quoted, "'");
    }
    kit_options again;
    FUZZ_CHECK(kit_options_split(quoted.bytes, &again) == MC_OK && again.count == options->count);
    for (size_t i = 0; i < again.count; i++)
        FUZZ_CHECK(strcmp(again.words[i], options->words[i]) == 0);
    free(again.words);
    free(quoted.bytes);
}

/* No macro's name or value starts a line of its own, or takes in the next. */
static void expect_only_directives(const kit_options *options)
{
    kit_buffer source = {0};
    kit_options_write_macros(options, &source);
    FUZZ_CHECK(!strchr(source.bytes, '\r') && !strstr(source.bytes, "\\\n"));
    for (const char *line = strchr(source.bytes, '\n') + 1; *line; line = strchr(line, '\n') + 1)
        FUZZ_CHECK(strncmp(line, "#undef ", 7) == 0 || strncmp(line, "#define ", 8) == 0);
    free(source.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    kit_options options;
    mc_status status = kit_options_split(text, &options);
    free(text);
    FUZZ_CHECK(status == MC_OK || (status == MC_ERROR_INVALID_ARGUMENT && !options.words));
    if (status != MC_OK) return 0;
    expect_round_trip(&options);
    expect_only_directives(&options);
    for (size_t i = 0; i < options.count; i++)
        if (strncmp(options.words[i], "-I", 2) == 0 || options.words[i][0] != '-')
            FUZZ_CHECK(!kit_options_are_self_contained(&options));
    free(options.words);
    return 0;
}

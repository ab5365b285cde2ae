/* The reader of MC_KERNEL signatures. An input's first line is the build options. */
#include "program/scanner/scanner.h"

#include "fuzz.h"

static void expect_launchable(const kit_scan *scan)
{
    for (size_t i = 0; i < scan->kernel_count; i++) {
        const kit_scanned_kernel *kernel = scan->kernels[i];
        FUZZ_CHECK(*kernel->name && strstr(scan->source, kernel->name));
        FUZZ_CHECK(kernel->parameter_count <= MC_MAX_PARAMETERS);
        for (size_t j = 0; j < kernel->parameter_count; j++) {
            size_t size = kernel->parameters[j].size;
            FUZZ_CHECK(*kernel->parameters[j].name);
            FUZZ_CHECK(size == 1 || size == 2 || size == 4 || size == 8);
        }
        for (size_t j = 0; j < i; j++)
            FUZZ_CHECK(strcmp(scan->kernels[j]->name, kernel->name) != 0);
    }
}

static void expect_same_kernels(const kit_scan *left, const kit_scan *right)
{
    FUZZ_CHECK(left->kernel_count == right->kernel_count);
    FUZZ_CHECK(left->self_contained == right->self_contained);
    for (size_t i = 0; i < left->kernel_count; i++) {
        const kit_scanned_kernel *one = left->kernels[i], *other = right->kernels[i];
        FUZZ_CHECK(strcmp(one->name, other->name) == 0);
        FUZZ_CHECK(one->parameter_count == other->parameter_count);
        for (size_t j = 0; j < one->parameter_count; j++)
            FUZZ_CHECK(one->parameters[j].kind == other->parameters[j].kind &&
                       one->parameters[j].type == other->parameters[j].type);
    }
}

/* As an editor on Windows would save it. */
static char *with_mark_and_crlf(const char *source)
{
    kit_buffer saved = {0};
    kit_print(&saved, "\xEF\xBB\xBF");
    for (; *source; source++) {
        if (*source == '\n') kit_append(&saved, "\r", 1);
        kit_append(&saved, source, 1);
    }
    return saved.bytes;
}

static void try_source(const char *source, const kit_options *options)
{
    kit_scan scan, again;
    mc_status status = kit_scan_source(source, options, &scan);
    FUZZ_CHECK(status == MC_OK || (status == MC_ERROR_BUILD && *kit_cause()));
    expect_launchable(&scan);
    if (!strpbrk(source, "\r\xEF")) {
        char *saved = with_mark_and_crlf(source);
        FUZZ_CHECK(kit_scan_source(saved, options, &again) == status);
        expect_same_kernels(&scan, &again);
        kit_scan_release(&again);
        free(saved);
    }
    kit_scan_release(&scan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size), *source = text;
    kit_options options;
    if (kit_options_split(strsep(&source, "\n"), &options) == MC_OK && source)
        try_source(source, &options);
    free(options.words);
    free(text);
    return 0;
}

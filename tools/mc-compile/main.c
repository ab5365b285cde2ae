/* mc-compile builds an image for mc_program_load, on a machine that needs no device. */
#include <string.h>
#include <sys/stat.h>

#include "includes.h"
#include "output.h"
#include "program/image.h"
#include "program/program.h"
#include "rehearsal.h"
#include "request.h"
#include "targets.h"

/* These last as long as the process. */
static request asked;
static target_set targets;
static text_list inputs;

static kit_scan prepare(const char *source, const char *text, kit_options *options, mc_unit *unit)
{
    kit_scan scan;
    if (kit_options_split(text, options) != MC_OK ||
        kit_prepare_unit(source, options, &scan, unit) != MC_OK)
        die("%s", kit_cause());
    return scan;
}

static void add_compiled_parts(kit_buffer *parts, const compiler *adapter, const char *what,
                               const char *source, const char *option_text)
{
    kit_options options;
    mc_unit unit;
    kit_scan scan = prepare(source, option_text, &options, &unit);
    for (size_t i = 0; i < list_count(&adapter->targets); i++) {
        const char *name = list_at(&adapter->targets, i);
        char *target = format_text("%s:%s", adapter->name, name);
        mc_binary binary;
        if (adapter->table->target_compile(name, &unit, &binary) != MC_OK)
            die("cannot build %s for %s:\n%s", what, target, kit_cause());
        if (host_is_verbose) warnx("built %s for %s: %zu bytes", what, target, binary.size);
        kit_image_add_part(parts, target, (kit_bytes){binary.bytes, binary.size});
        free(binary.bytes);
        free(target);
    }
    kit_scan_release(&scan);
    free(options.words);
}

static void add_options(kit_buffer *code, const char *adapter)
{
    char *options = request_options(&asked, adapter);
    kit_image_add_text(code, options);
    free(options);
}

static void add_source_part(kit_buffer *parts, const char *source)
{
    kit_buffer code = {0};
    kit_image_add_text(&code, source);
    add_options(&code, "");
    for (size_t i = 0; i < list_count(&asked.options); i++) {
        const char *option = list_at(&asked.options, i);
        char *adapter = format_text("%.*s", (int)strcspn(option, "="), option);
        kit_image_add_text(&code, adapter);
        add_options(&code, adapter);
        free(adapter);
    }
    kit_image_add_part(parts, KIT_SOURCE_TARGET, (kit_bytes){text_of(&code), code.size});
    free(code.bytes);
}

/* Frees the parts. */
static void add_program(kit_buffer *programs, const char *key, const char *source,
                        const char *option_text, kit_buffer *parts)
{
    kit_options options;
    mc_unit unit;
    kit_scan scan = prepare(source, option_text, &options, &unit);
    kit_image_add_program(programs, key, &scan, parts);
    kit_scan_release(&scan);
    free(options.words);
    free(parts->bytes);
}

/* An image of algorithms alone has an empty program, whose load shows that it suits the device. */
static void add_own_program(kit_buffer *programs)
{
    char *source = asked.source ? read_with_includes(asked.source, &asked.folders, &inputs)
                                : format_text("#include <mc/kernel.h>\n");
    kit_buffer parts = {0};
    for (const compiler *adapter = targets.compilers; adapter; adapter = adapter->next) {
        char *options = request_options(&asked, adapter->name);
        add_compiled_parts(&parts, adapter, asked.source ? asked.source : "a program", source,
                           options);
        free(options);
    }
    if (targets.has_source) add_source_part(&parts, source);
    char *options = request_options(&asked, "");
    add_program(programs, "", source, options, &parts);
    free(options);
    free(source);
}

/* Adapters that have no targets build the algorithms from the library's own text. */
static void add_algorithms(kit_buffer *programs, const compiler *adapter)
{
    text_list sources = {0};
    rehearse(asked.algorithms, &adapter->facts, &sources);
    for (size_t i = 0; i < list_count(&sources); i++) {
        const char *source = list_at(&sources, i);
        kit_buffer parts = {0};
        add_compiled_parts(&parts, adapter, "an algorithm", source, NULL);
        add_program(programs, source, source, NULL, &parts);
        free((char *)source);
    }
    free(sources.bytes);
}

static void refuse_to_overwrite_inputs(const char *path)
{
    struct stat output, input;
    if (!path || stat(path, &output) != 0) return;
    for (size_t i = 0; i < list_count(&inputs); i++)
        if (stat(list_at(&inputs, i), &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            die("%s is an input, and cannot be an output too", path);
}

int main(int argc, char **argv)
{
    request_read(argc, argv, &asked);
    rehearsal_start();
    if (list_count(&asked.targets) == 0) targets_add_defaults(&targets);
    for (size_t i = 0; i < list_count(&asked.targets); i++)
        targets_add(&targets, list_at(&asked.targets, i));

    kit_buffer programs = {0};
    add_own_program(&programs);
    for (const compiler *adapter = targets.compilers; adapter; adapter = adapter->next) {
        if (asked.algorithms) add_algorithms(&programs, adapter);
        list_add(&inputs, adapter->path);
    }
    if (asked.algorithms) list_add(&inputs, asked.algorithms);

    kit_buffer image = kit_image_seal(&programs);
    refuse_to_overwrite_inputs(asked.output);
    refuse_to_overwrite_inputs(asked.depfile);
    if (asked.depfile) write_dependencies(asked.depfile, asked.output, &inputs);
    write_image(asked.output, asked.symbol, &image);
    free(image.bytes);
    free(programs.bytes);
    return EXIT_SUCCESS;
}

/* Building programs: scan, then load from the cache or compile. */
#include "program/program.h"

#include <stdlib.h>
#include <string.h>

#include "program/cache.h"

enum { IDENTITY_BYTES = 4096 };

/* Everything that decides what the compiler gives. The source holds the scanner's reading too. */
static kit_buffer key_of(const char *identity, const mc_unit *unit)
{
    kit_buffer key = {0};
    kit_append(&key, identity, strlen(identity) + 1);
    kit_append(&key, unit->source, strlen(unit->source) + 1);
    for (size_t i = 0; i < unit->option_count; i++)
        kit_append(&key, unit->options[i], strlen(unit->options[i]) + 1);
    return key;
}

static bool load_cached(mc_context *context, const kit_buffer *key, mc_module **module)
{
    mc_binary binary;
    if (!kit_cache_load(key, &binary)) return false;
    bool loaded = kit_backend.module_load(context, &binary, module) == MC_OK;
    free(binary.bytes);
    if (loaded)
        kit_log(MC_LOG_DEBUG, "loaded a program from the kernel cache");
    else
        kit_log(MC_LOG_INFO, "a cached program does not load: %s", kit_cause());
    return loaded;
}

mc_status kit_module_load(mc_device *device, const mc_binary *binary, mc_module **module)
{
    mc_status status = kit_backend.module_load(device->context, binary, module);
    if (status != MC_ERROR_OUT_OF_MEMORY) return status;
    kit_device_reclaim(device);
    return kit_backend.module_load(device->context, binary, module);
}

/* `key` is NULL for a program that must not be cached. */
static mc_status compile(mc_device *device, const mc_unit *unit, const kit_buffer *key,
                         mc_module **module)
{
    mc_binary binary;
    KIT_TRY(kit_backend.compile(device->context, unit, &binary));
    mc_status status = kit_module_load(device, &binary, module);
    if (status == MC_OK && key) kit_cache_store(key, &binary);
    free(binary.bytes);
    return status;
}

/* Whoever had the turn before may have stored this very program. */
static mc_status compile_once(mc_device *device, const mc_unit *unit, const kit_buffer *key,
                              mc_module **module)
{
    kit_turn turn = kit_cache_take_turn(key);
    mc_status status =
        load_cached(device->context, key, module) ? MC_OK : compile(device, unit, key, module);
    kit_turn_end(turn);
    return status;
}

static mc_status obtain_module(mc_device *device, const mc_unit *unit, bool self_contained,
                               mc_module **module)
{
    char identity[IDENTITY_BYTES];
    KIT_TRY(kit_backend.compiler_identify(device->context, identity, sizeof identity));
    if (!self_contained) {
        kit_log(MC_LOG_DEBUG, "a program that may depend on other files is not cached");
        return compile(device, unit, NULL, module);
    }

    kit_buffer key = key_of(identity, unit);
    mc_status status = key.failed ? kit_fail_host_memory() : MC_OK;
    if (status == MC_OK && !load_cached(device->context, &key, module))
        status = compile_once(device, unit, &key, module);
    free(key.bytes);
    return status;
}

static mc_status find_functions(mc_program *program)
{
    for (size_t i = 0; i < program->scan.kernel_count; i++) {
        mc_function *function;
        mc_status status =
            kit_backend.module_function(program->module, &program->scan.signatures[i], &function);
        if (status != MC_OK && status != MC_ERROR_INVALID_ARGUMENT) return status;
        program->kernels[i] =
            (mc_kernel){program->table, program->device, status == MC_OK ? function : NULL,
                        program->scan.kernels[i]};
    }
    return MC_OK;
}

mc_status kit_program_assemble(mc_device *device, kit_scan *scan, mc_module *module,
                               mc_program **result)
{
    free(scan->source); /* most of a program's host memory, and of no more use */
    scan->source = NULL;
    mc_program *program = malloc(sizeof *program + scan->kernel_count * sizeof(mc_kernel));
    if (program) *program = (mc_program){device->table, device, module, *scan};
    mc_status status = program ? find_functions(program) : kit_fail_host_memory();
    if (status != MC_OK) {
        kit_backend.module_unload(module);
        kit_scan_release(scan);
        free(program);
        return status;
    }
    *result = program;
    return MC_OK;
}

mc_status kit_prepare_unit(const char *source, kit_options *options, kit_scan *scan, mc_unit *unit)
{
    KIT_TRY(kit_scan_source(source, options, scan));
    kit_options_drop_macros(options);
    *unit = (mc_unit){scan->source, options->words, options->count, scan->signatures,
                      scan->kernel_count};
    return MC_OK;
}

static mc_status create(mc_device *device, const char *source, kit_options *options,
                        mc_program **program)
{
    kit_scan scan;
    mc_unit unit;
    mc_module *module;
    KIT_TRY(kit_prepare_unit(source, options, &scan, &unit));
    mc_status status = obtain_module(device, &unit, scan.self_contained, &module);
    if (status == MC_OK) return kit_program_assemble(device, &scan, module, program);
    kit_scan_release(&scan);
    return status;
}

static mc_status build(mc_device *device, const char *source, const char *text,
                       mc_program **program)
{
    KIT_REQUIRE(program);
    *program = NULL;
    KIT_REQUIRE(source);
    kit_options options;
    KIT_TRY(kit_options_split(text, &options));
    mc_status status = create(device, source, &options, program);
    free(options.words);
    return status;
}

mc_status kit_program_build(mc_device *device, const char *source, const char *options,
                            mc_program **program)
{
    return kit_finish(build(device, source, options, program), "mc_program_build(options=\"%s\")",
                      options ? options : "");
}

static mc_status refuse_unknown_kernel(const mc_program *program)
{
    kit_buffer names = {0};
    for (size_t i = 0; i < program->scan.kernel_count; i++)
        if (program->kernels[i].function)
            kit_print(&names, "%s%s", names.size ? ", " : "", program->scan.signatures[i].name);
    kit_set_cause("the source itself defines no MC_KERNEL of this name; its kernels: %s",
                  names.size ? names.bytes : "none");
    free(names.bytes);
    return MC_ERROR_INVALID_ARGUMENT;
}

static mc_status find_kernel(mc_program *program, const char *name, mc_kernel **kernel)
{
    KIT_REQUIRE(kernel);
    *kernel = NULL;
    KIT_REQUIRE(name);
    for (size_t i = 0; i < program->scan.kernel_count; i++) {
        if (strcmp(program->scan.signatures[i].name, name) != 0) continue;
        if (!program->kernels[i].function)
            return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the preprocessor left this kernel out");
        *kernel = &program->kernels[i];
        return MC_OK;
    }
    return refuse_unknown_kernel(program);
}

mc_status kit_program_kernel(mc_program *program, const char *name, mc_kernel **kernel)
{
    return kit_finish(find_kernel(program, name, kernel), "mc_program_kernel(\"%s\")",
                      name ? name : "");
}

mc_status kit_program_destroy(mc_program *program)
{
    mc_status status = kit_finish(kit_device_wait(program->device), "mc_program_destroy");
    KIT_INSIST(kit_backend.module_unload(program->module));
    kit_scan_release(&program->scan);
    free(program);
    return status;
}

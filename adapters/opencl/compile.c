/* From source to the driver's binary. */
#include "compile.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "numbers.h"
#include "options.h"
#include "program/buffer.h"

/* Raise it when the adapter comes to compile the same unit differently. */
#define RECIPE_VERSION 1

mc_status opencl_compiler_identify(mc_context *context, char *text, size_t capacity)
{
    static const cl_device_info keys[] = {CL_DRIVER_VERSION, CL_DEVICE_NAME, CL_DEVICE_VERSION};
    KIT_TRY(opencl_context_supports(context, MC_CAN_BUILD));
    KIT_TRY(opencl_require_driver(context));
    size_t length = (size_t)snprintf(text, capacity, "opencl %d %x", RECIPE_VERSION,
                                     context->hardware->language);
    for (size_t i = 0; i < KIT_COUNT(keys) && length < capacity; i++) {
        char *value;
        KIT_TRY(opencl_device_text(context->hardware->id, keys[i], &value));
        length += (size_t)snprintf(text + length, capacity - length, "; %s", value);
        free(value);
    }
    return MC_OK;
}

static mc_status build(cl_program program, cl_device_id device, const char *flags)
{
    mc_status status = OPENCL_CALL(clBuildProgram, program, 1, &device, flags, NULL, NULL);
    if (status != MC_ERROR_BUILD) return status;
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    kit_set_cause("%s with options%s\n%s", kit_cause(), flags, log ? log : "");
    free(log);
    return status;
}

/* The program has a place for each device of its context, and only ours was built. */
static mc_status copy_binary(cl_program program, size_t count, size_t *sizes, void **places,
                             mc_binary *binary)
{
    KIT_TRY(OPENCL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes,
                        sizes, NULL));
    size_t built = 0;
    while (built < count && sizes[built] == 0)
        built++;
    if (built == count) return kit_fail(MC_ERROR_BUILD, "the driver gave no binary");
    places[built] = malloc(sizes[built]);
    if (!places[built]) return kit_fail_host_memory();
    mc_status status = OPENCL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                                   count * sizeof *places, places, NULL);
    if (status == MC_OK)
        *binary = (mc_binary){places[built], sizes[built]};
    else
        free(places[built]);
    return status;
}

static mc_status extract_binary(cl_program program, mc_binary *binary)
{
    cl_uint count;
    KIT_TRY(
        OPENCL_CALL(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL));
    size_t *sizes = calloc(count, sizeof *sizes);
    void **places = calloc(count, sizeof *places);
    mc_status status = sizes && places ? copy_binary(program, count, sizes, places, binary)
                                       : kit_fail_host_memory();
    free(sizes);
    free(places);
    return status;
}

/* The folder is where PoCL 3.1 keeps its cache, which it has made by now. */
kit_turn opencl_take_pocl_turn(uint64_t number)
{
    char folder[PATH_MAX];
    const char *chosen = secure_getenv("POCL_CACHE_DIR");
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    if (chosen) return kit_turn_take(chosen, number);
    if (caches && *caches)
        snprintf(folder, sizeof folder, "%s/pocl", caches);
    else if (home)
        snprintf(folder, sizeof folder, "%s/.cache/pocl", home);
    else
        return KIT_NO_TURN;
    return kit_turn_take(folder, number);
}

static mc_status compile_text(mc_context *context, const char *source, const char *last_line,
                              const opencl_options *options, mc_binary *binary)
{
    cl_context native;
    cl_int code;
    KIT_TRY(opencl_open(context, &native));
    const char *texts[] = {options->prelude, source, last_line};
    cl_program program = clCreateProgramWithSource(native, 3, texts, NULL, &code);
    KIT_TRY(opencl_check(code, "clCreateProgramWithSource"));
    mc_status status = build(program, context->hardware->id, options->flags);
    if (status == MC_OK) status = extract_binary(program, binary);
    clReleaseProgram(program);
    return status;
}

/* PoCL names a folder by the preprocessed text, which two sources may have in common. The added
 * declaration gives each turn's number a folder of its own, and so too a build that has no turn. */
static mc_status compile_in_turn(mc_context *context, const char *source,
                                 const opencl_options *options, mc_binary *binary)
{
    char line[64];
    uint64_t number =
        kit_hash(source, strlen(source)) + kit_hash(options->prelude, strlen(options->prelude));
    kit_turn turn = opencl_take_pocl_turn(number);
    if (turn.file < 0 && getentropy(&number, sizeof number) != 0) number += (uint64_t)gettid();
    snprintf(line, sizeof line, "\n\ntypedef int mc_build_%" PRIx64 ";\n", number);
    mc_status status = compile_text(context, source, line, options, binary);
    kit_turn_end(turn);
    return status;
}

mc_status opencl_compile(mc_context *context, const mc_unit *unit, mc_binary *binary)
{
    KIT_TRY(opencl_enter_compiler());
    opencl_options options;
    mc_status status = opencl_translate_options(unit, context->hardware->language, &options);
    if (status == MC_OK)
        status = context->hardware->is_pocl
                     ? compile_in_turn(context, unit->source, &options, binary)
                     : compile_text(context, unit->source, "\n", &options, binary);
    opencl_release_options(&options);
    opencl_leave_compiler();
    return status;
}

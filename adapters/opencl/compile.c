/* From source to the driver's binary. */
#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Raise it when the adapter comes to compile the same unit differently. */
#define RECIPE_VERSION 1

mc_status opencl_compiler_identify(mc_context *context, char *text, size_t capacity)
{
    static const cl_device_info keys[] = {CL_DRIVER_VERSION, CL_DEVICE_NAME, CL_DEVICE_VERSION};
    KIT_TRY(opencl_context_supports(context, MC_CAN_BUILD));
    KIT_TRY(opencl_require_driver(context));
    size_t length = (size_t)snprintf(text, capacity, "opencl %d %x", RECIPE_VERSION,
                                     context->hardware->language);
    for (size_t i = 0; i < sizeof keys / sizeof *keys && length < capacity; i++) {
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

/* PoCL makes a binary by packing the folder that its own cache has for the source. If another
 * process builds the same source, half-written files get packed too, and loading them aborts. A
 * declaration that no other build has gives this one a folder to itself. */
static void write_unique_line(char *line, size_t capacity)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(line, capacity, "\n\ntypedef int mc_build_%d_%ld_%ld;\n", gettid(), now.tv_sec,
             now.tv_nsec);
}

static mc_status compile_text(mc_context *context, const char *source,
                              const opencl_options *options, mc_binary *binary)
{
    cl_context native;
    cl_int code;
    KIT_TRY(opencl_open(context, &native));
    char unique[96] = "\n";
    if (context->hardware->is_pocl) write_unique_line(unique, sizeof unique);
    const char *texts[] = {options->prelude, source, unique};
    cl_program program = clCreateProgramWithSource(native, 3, texts, NULL, &code);
    KIT_TRY(opencl_check(code, "clCreateProgramWithSource"));
    mc_status status = build(program, context->hardware->id, options->flags);
    if (status == MC_OK) status = extract_binary(program, binary);
    clReleaseProgram(program);
    return status;
}

mc_status opencl_compile(mc_context *context, const mc_unit *unit, mc_binary *binary)
{
    KIT_TRY(opencl_enter_compiler());
    opencl_options options;
    mc_status status = opencl_translate_options(unit, context->hardware->language, &options);
    if (status == MC_OK) status = compile_text(context, unit->source, &options, binary);
    opencl_release_options(&options);
    opencl_leave_compiler();
    return status;
}

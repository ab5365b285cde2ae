/* From source to the driver's binary. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Raise it when this file comes to compile the same unit differently. */
#define RECIPE_VERSION 1

#define WHITE_SPACE " \t\n\v\f\r"

mc_status opencl_compiler_identify(mc_context *context, char *text, size_t capacity)
{
    static const cl_device_info keys[] = {CL_DRIVER_VERSION, CL_DEVICE_NAME, CL_DEVICE_VERSION};
    KIT_TRY(opencl_context_supports(context, MC_CAN_BUILD));
    KIT_TRY(opencl_require_parent());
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

/* As with a C compiler's -D, a line break ends the value. The blank line after it absorbs a
 * trailing backslash. */
static void write_macro(FILE *prelude, char action, const char *macro)
{
    int name_length = (int)strcspn(macro, "=\r\n");
    const char *value = macro[name_length] == '=' ? macro + name_length + 1 : "1";
    if (action == 'U')
        (void)fprintf(prelude, "#undef %.*s\n\n", name_length, macro);
    else
        (void)fprintf(prelude, "#define %.*s %.*s\n\n", name_length, macro,
                      (int)strcspn(value, "\r\n"), value);
}

static mc_status write_flag(FILE *flags, const char *prefix, const char *text)
{
    if (strchr(text, '"'))
        return kit_fail(MC_ERROR_BUILD, "OpenCL has no way to pass the quote in %s", text);
    (void)fprintf(flags, strpbrk(text, WHITE_SPACE) ? " %s\"%s\"" : " %s%s", prefix, text);
    return MC_OK;
}

/* OpenCL takes its options as one string, and defines quoting for -I alone. So macros become lines
 * ahead of the source, where any text is safe. */
static mc_status write_options(const mc_unit *unit, cl_version language, FILE *prelude, FILE *flags)
{
    bool names_language = false;
    for (size_t i = 0; i < unit->option_count; i++) {
        const char *option = unit->options[i];
        if (option[0] != '-' || !option[1] || !strchr("DUI", option[1])) {
            names_language |= strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0;
            KIT_TRY(write_flag(flags, "", option));
            continue;
        }
        if (!option[2] && ++i == unit->option_count)
            return kit_fail(MC_ERROR_BUILD, "option %s lacks its value", option);
        const char *value = option[2] ? option + 2 : unit->options[i];
        if (option[1] == 'I')
            KIT_TRY(write_flag(flags, "-I ", value));
        else
            write_macro(prelude, option[1], value);
    }
    if (!names_language)
        (void)fprintf(flags, " -cl-std=CL%u.%u", CL_VERSION_MAJOR(language),
                      CL_VERSION_MINOR(language));
    (void)fputs("#line 1\n", prelude);
    return MC_OK;
}

static bool close_text(FILE *stream)
{
    if (!stream) return false;
    bool complete = !ferror(stream);
    return fclose(stream) == 0 && complete;
}

/* The caller frees both results, also after a failure. */
static mc_status translate_options(const mc_unit *unit, cl_version language, char **prelude,
                                   char **flags)
{
    size_t prelude_size, flags_size;
    FILE *prelude_stream = open_memstream(prelude, &prelude_size);
    FILE *flags_stream = open_memstream(flags, &flags_size);
    mc_status status = MC_OK;
    if (prelude_stream && flags_stream)
        status = write_options(unit, language, prelude_stream, flags_stream);
    bool has_prelude = close_text(prelude_stream) && *prelude;
    bool has_flags = close_text(flags_stream) && *flags;
    return has_prelude && has_flags ? status : kit_fail_host_memory();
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

static mc_status compile_text(mc_context *context, const char *prelude, const char *source,
                              const char *flags, mc_binary *binary)
{
    cl_context native;
    cl_int code;
    KIT_TRY(opencl_open(context, &native));
    const char *texts[] = {prelude, source};
    cl_program program = clCreateProgramWithSource(native, 2, texts, NULL, &code);
    KIT_TRY(opencl_check(code, "clCreateProgramWithSource"));
    mc_status status = build(program, context->hardware->id, flags);
    if (status == MC_OK) status = extract_binary(program, binary);
    clReleaseProgram(program);
    return status;
}

mc_status opencl_compile(mc_context *context, const mc_unit *unit, mc_binary *binary)
{
    KIT_TRY(opencl_enter_compiler());
    char *prelude = NULL, *flags = NULL;
    mc_status status = translate_options(unit, context->hardware->language, &prelude, &flags);
    if (status == MC_OK) status = compile_text(context, prelude, unit->source, flags, binary);
    free(prelude);
    free(flags);
    opencl_leave_compiler();
    return status;
}

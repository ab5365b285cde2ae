/* Source to machine code. A cubin loads on any driver of NVRTC's major version, while PTX needs a
 * driver as new as NVRTC itself. So PTX is only for a GPU that NVRTC does not know, whose driver
 * is newer anyway. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "status.h"

/* Functions and tables without a qualifier then belong to the device, as on the other adapters. */
#define LANGUAGE_OPTION "--device-as-default-execution-space"

typedef struct {
    char text[48];
} option_text;

static option_text target_option(const nvrtc_library *nvrtc)
{
    option_text option;
    snprintf(option.text, sizeof option.text, "--gpu-architecture=%s_%d",
             nvrtc->emits_ptx ? "compute" : "sm", nvrtc->target);
    return option;
}

/* NVRTC does not give its patch level, so the file's size stands for it. */
mc_status nvrtc_identify(const nvrtc_library *nvrtc, char *text, size_t capacity)
{
    struct stat file;
    if (stat(nvrtc->path, &file) != 0) file.st_size = 0;
    snprintf(text, capacity, "NVRTC %d.%d of %lld bytes %s " LANGUAGE_OPTION, nvrtc->major_version,
             nvrtc->minor_version, (long long)file.st_size, target_option(nvrtc).text);
    return MC_OK;
}

/* Makes the log the cause, if there is one. */
static void explain_failure(const nvrtc_library *nvrtc, nvrtcProgram program)
{
    size_t size = 0;
    if (nvrtc->GetProgramLogSize(program, &size) != NVRTC_SUCCESS || size <= 1) return;
    char *log = malloc(size);
    if (log && nvrtc->GetProgramLog(program, log) == NVRTC_SUCCESS) kit_set_cause("%s", log);
    free(log);
}

static mc_status run_compiler(const nvrtc_library *nvrtc, nvrtcProgram program, const mc_unit *unit)
{
    enum { OWN_OPTIONS = 2 };
    size_t count = OWN_OPTIONS + unit->option_count;
    const char **options = calloc(count, sizeof *options);
    if (!options) return kit_fail_host_memory();
    option_text target = target_option(nvrtc);
    options[0] = target.text;
    options[1] = LANGUAGE_OPTION;
    for (size_t i = 0; i < unit->option_count; i++)
        options[OWN_OPTIONS + i] = unit->options[i];

    mc_status status = NVRTC(nvrtc, CompileProgram, program, (int)count, options);
    if (status != MC_OK) explain_failure(nvrtc, program);
    free(options);
    return status;
}

/* The size of PTX includes its final NUL, which the driver needs. */
static mc_status take_output(const nvrtc_library *nvrtc, nvrtcProgram program, mc_binary *binary)
{
    size_t size = 0;
    KIT_TRY(nvrtc->emits_ptx ? NVRTC(nvrtc, GetPTXSize, program, &size)
                             : NVRTC(nvrtc, GetCUBINSize, program, &size));
    if (size == 0)
        return kit_fail(MC_ERROR_BUILD, "the options made NVRTC leave out the machine code");
    char *bytes = malloc(size);
    if (!bytes) return kit_fail_host_memory();

    mc_status status = nvrtc->emits_ptx ? NVRTC(nvrtc, GetPTX, program, bytes)
                                        : NVRTC(nvrtc, GetCUBIN, program, bytes);
    if (status == MC_OK)
        *binary = (mc_binary){bytes, size};
    else
        free(bytes);
    return status;
}

mc_status nvrtc_compile(const nvrtc_library *nvrtc, const mc_unit *unit, mc_binary *binary)
{
    nvrtcProgram program;
    KIT_TRY(NVRTC(nvrtc, CreateProgram, &program, unit->source, "program.cu", 0, NULL, NULL));
    mc_status status = run_compiler(nvrtc, program, unit);
    if (status == MC_OK) status = take_output(nvrtc, program, binary);
    nvrtc->DestroyProgram(&program);
    return status;
}

/* Finds NVRTC. A driver runs the output of its own major version and of older ones, so those are
 * tried, newest first, each in all the places where toolkits and Python packages put it. */
#include "nvrtc_library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "numbers.h"
#include "status.h"

enum { OLDEST_MAJOR = 12 };

typedef struct {
    int driver_major;
    int architecture;
    int major;         /* the one being looked for */
    char refusal[512]; /* why the first library that was found will not do */
    bool starved;      /* the host had no memory to examine one */
    nvrtc_library *result;
} search;

static mc_status resolve_functions(void *library, nvrtc_library *nvrtc)
{
#define DESCRIBE(name) {"nvrtc" #name, (void **)&nvrtc->name},
    const struct {
        const char *name;
        void **function;
    } wanted[] = {NVRTC_FUNCTIONS(DESCRIBE)};

    for (size_t i = 0; i < KIT_COUNT(wanted); i++) {
        *wanted[i].function = dlsym(library, wanted[i].name);
        if (!*wanted[i].function)
            return kit_fail(MC_ERROR_UNSUPPORTED, "it has no %s", wanted[i].name);
    }
    Dl_info file;
    nvrtc->path = dladdr((void *)nvrtc->Version, &file) ? file.dli_fname : "";
    return MC_OK;
}

static mc_status choose_target(nvrtc_library *nvrtc, int architecture)
{
    int count = 0;
    KIT_TRY(NVRTC(nvrtc, GetNumSupportedArchs, &count));
    int *known = calloc((size_t)count + 1, sizeof *known);
    if (!known) return kit_fail_host_memory();
    mc_status status = NVRTC(nvrtc, GetSupportedArchs, known);
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > nvrtc->target) nvrtc->target = known[i];
    free(known);

    nvrtc->emits_ptx = nvrtc->target != architecture;
    if (status != MC_OK || nvrtc->target) return status;
    return kit_fail(MC_ERROR_UNSUPPORTED, "it no longer builds for sm_%d", architecture);
}

static mc_status examine(const search *wanted, void *library, nvrtc_library *nvrtc)
{
    KIT_TRY(resolve_functions(library, nvrtc));
    KIT_TRY(NVRTC(nvrtc, Version, &nvrtc->major_version, &nvrtc->minor_version));
    if (nvrtc->major_version < OLDEST_MAJOR || nvrtc->major_version > wanted->driver_major)
        return kit_fail(MC_ERROR_UNSUPPORTED, "it is NVRTC %d, and the driver is for CUDA %d",
                        nvrtc->major_version, wanted->driver_major);
    return choose_target(nvrtc, wanted->architecture);
}

/* NVRTC opens its companion by bare name, which fails outside the library path unless that is
 * already loaded. If it is not beside NVRTC either, the first build says so. */
static void load_builtins(const nvrtc_library *nvrtc)
{
    const char *slash = strrchr(nvrtc->path, '/');
    if (!slash) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc->path),
             nvrtc->path, nvrtc->major_version, nvrtc->minor_version);
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL)) kit_log(MC_LOG_DEBUG, "%s", dlerror());
}

static bool refuse(search *wanted, const char *path, const char *reason)
{
    if (!*wanted->refusal)
        snprintf(wanted->refusal, sizeof wanted->refusal, "%.255s will not do: %s", path, reason);
    return false;
}

/* A library that is not there is worth a mention only if it was `expected`. One that is refused
 * stays open, since NVRTC leaks each time that it is unloaded. */
static bool try_file(search *wanted, const char *path, bool expected)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) return expected && refuse(wanted, path, dlerror());

    nvrtc_library nvrtc = {0};
    mc_status status = examine(wanted, library, &nvrtc);
    wanted->starved |= status == MC_ERROR_OUT_OF_MEMORY;
    if (status != MC_OK) return refuse(wanted, path, kit_cause());
    load_builtins(&nvrtc);
    kit_log(MC_LOG_INFO, "building for sm_%d with NVRTC %d.%d, %s", wanted->architecture,
            nvrtc.major_version, nvrtc.minor_version, nvrtc.path);
    *wanted->result = nvrtc;
    return true;
}

KIT_PRINTF(2) static bool try_folder(search *wanted, const char *format, ...)
{
    char path[PATH_MAX + NAME_MAX];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(path, PATH_MAX, format, values);
    va_end(values);
    if (length < 0 || length >= PATH_MAX) return false;
    snprintf(path + length, NAME_MAX, "/libnvrtc.so.%d", wanted->major);
    return access(path, F_OK) == 0 && try_file(wanted, path, true);
}

/* Code is never loaded relative to the current directory. */
static bool is_absolute(const char *prefix)
{
    return prefix && prefix[0] == '/';
}

static bool try_toolkit(search *wanted, const char *prefix)
{
    return is_absolute(prefix) &&
           (try_folder(wanted, "%s/lib64", prefix) || try_folder(wanted, "%s/lib", prefix));
}

static int names_python(const struct dirent *entry)
{
    return strncmp(entry->d_name, "python3", strlen("python3")) == 0;
}

/* Conda keeps NVRTC as a toolkit does. NVIDIA's wheels changed their folder with CUDA 13. */
static bool try_python(search *wanted, const char *prefix)
{
    if (!is_absolute(prefix)) return false;
    bool found = try_toolkit(wanted, prefix);

    char lib[PATH_MAX];
    struct dirent **pythons = NULL;
    snprintf(lib, sizeof lib, "%s/lib", prefix);
    int count = scandir(lib, &pythons, names_python, versionsort);
    while (count-- > 0) {
        const char *python = pythons[count]->d_name;
        found =
            found ||
            try_folder(wanted, "%s/%s/site-packages/nvidia/cu%d/lib", lib, python, wanted->major) ||
            try_folder(wanted, "%s/%s/site-packages/nvidia/cuda_nvrtc/lib", lib, python);
        free(pythons[count]);
    }
    free(pythons);
    return found;
}

/* An environment that was not activated shows only in the path by which Python was started. */
static bool try_running_python(search *wanted)
{
    const char *program = (const char *)getauxval(AT_EXECFN);
    const char *tail = program && !getauxval(AT_SECURE) ? strstr(program, "/bin/python") : NULL;
    if (!tail || strchr(tail + strlen("/bin/"), '/')) return false;
    char prefix[PATH_MAX];
    snprintf(prefix, sizeof prefix, "%.*s", (int)(tail - program), program);
    return try_python(wanted, prefix);
}

static bool try_everywhere(search *wanted)
{
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", wanted->major);
    return try_file(wanted, name, false) || try_toolkit(wanted, secure_getenv("CUDA_HOME")) ||
           try_toolkit(wanted, secure_getenv("CUDA_PATH")) || try_running_python(wanted) ||
           try_python(wanted, secure_getenv("VIRTUAL_ENV")) ||
           try_python(wanted, secure_getenv("CONDA_PREFIX")) ||
           try_toolkit(wanted, "/usr/local/cuda");
}

mc_status nvrtc_open(int driver_major, int architecture, nvrtc_library *nvrtc)
{
    search wanted = {.driver_major = driver_major, .architecture = architecture, .result = nvrtc};
    const char *chosen = secure_getenv("MC_NVRTC");
    if (chosen && *chosen) {
        if (try_file(&wanted, chosen, true)) return MC_OK;
        if (wanted.starved) return kit_fail_host_memory();
        return kit_fail(MC_ERROR_UNSUPPORTED, "MC_NVRTC: %s", wanted.refusal);
    }

    for (wanted.major = driver_major; wanted.major >= OLDEST_MAJOR; wanted.major--)
        if (try_everywhere(&wanted)) return MC_OK;
    if (wanted.starved) return kit_fail_host_memory();
    return kit_fail(MC_ERROR_UNSUPPORTED,
                    "no usable libnvrtc.so.%d on the library path, under CUDA_HOME or in the "
                    "Python environment; install NVRTC, or name it in MC_NVRTC%s%s",
                    driver_major, *wanted.refusal ? "; " : "", wanted.refusal);
}

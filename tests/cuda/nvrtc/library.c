/* The adapter's search for NVRTC and its use of it, with the real library and no driver. */
#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "nvrtc_library.h"
#include "scratch.h"

/* No machine has this version, so the search finds only what a test has planted under that name. */
enum { FUTURE_MAJOR = 40 };

static const char *const prefix = scratch;
static nvrtc_library nvrtc;

static void make_prefix(void)
{
    open_scratch_like("/tmp/mc nvrtc [*]-XXXXXX");
    const char *const variables[] = {"MC_NVRTC", "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV",
                                     "CONDA_PREFIX"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        unsetenv(variables[i]);
}

TestSuite(search, .init = make_prefix, .fini = close_scratch);

/* Links a file into a folder under the prefix, and gives its path. */
static const char *plant(const char *file, const char *folder, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s", prefix, folder, name);
    for (char *slash = path + strlen(prefix); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    cr_assert_eq(symlink(file, path), 0);
    return path;
}

static void expect_found(const char *variable, const char *folder)
{
    const char *path = plant(REAL_NVRTC, folder, "libnvrtc.so.40");
    setenv(variable, prefix, 1);
    cr_assert_eq(nvrtc_open(FUTURE_MAJOR, 90, &nvrtc), MC_OK, "%s", kit_cause());
    cr_assert_str_eq(nvrtc.path, path);
}

static void expect_refusal(int driver_major, int architecture, const char *text)
{
    cr_assert_eq(nvrtc_open(driver_major, architecture, &nvrtc), MC_ERROR_UNSUPPORTED);
    cr_assert(strstr(kit_cause(), text), "%s", kit_cause());
    cr_assert_null(nvrtc.path);
}

Test(search, finds_a_toolkit)
{
    expect_found("CUDA_HOME", "lib64");
}

Test(search, finds_a_conda_package)
{
    expect_found("CONDA_PREFIX", "lib");
}

Test(search, finds_a_wheel_of_cuda_12s_layout)
{
    expect_found("VIRTUAL_ENV", "lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib");
}

Test(search, finds_a_wheel_of_cuda_13s_layout)
{
    expect_found("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu40/lib");
}

Test(search, takes_an_older_major_version_and_passes_over_a_broken_file)
{
    plant("/dev/null", "lib64", "libnvrtc.so.40");
    const char *path = plant(REAL_NVRTC, "lib64", "libnvrtc.so.39");
    setenv("CUDA_HOME", prefix, 1);
    cr_assert_eq(nvrtc_open(FUTURE_MAJOR, 90, &nvrtc), MC_OK, "%s", kit_cause());
    cr_assert_str_eq(nvrtc.path, path);
}

Test(search, ignores_a_relative_prefix)
{
    plant(REAL_NVRTC, "lib64", "libnvrtc.so.40");
    cr_assert_eq(chdir(prefix), 0);
    setenv("CUDA_HOME", ".", 1);
    cr_assert(nvrtc_open(FUTURE_MAJOR, 90, &nvrtc) != MC_OK || !strstr(nvrtc.path, ".so.40"));
}

Test(search, loads_the_builtins_beside_it)
{
    int major;
    int minor;
    char name[64];
    void *library = dlopen(plant(REAL_NVRTC, "lib", "libnvrtc.so.40"), RTLD_NOW);
    __typeof__(nvrtcVersion) *version = dlsym(library, "nvrtcVersion");
    cr_assert_eq(version(&major, &minor), NVRTC_SUCCESS);
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", major, minor);
    const char *path = plant(SOME_LIBRARY, "lib", name);
    cr_assert_null(dlopen(path, RTLD_NOW | RTLD_NOLOAD));

    setenv("CUDA_HOME", prefix, 1);
    cr_assert_eq(nvrtc_open(FUTURE_MAJOR, 90, &nvrtc), MC_OK, "%s", kit_cause());
    cr_assert_not_null(dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

Test(search, obeys_mc_nvrtc_and_says_what_is_wrong_with_it)
{
    setenv("MC_NVRTC", "/nowhere/libnvrtc.so", 1);
    expect_refusal(FUTURE_MAJOR, 90, "MC_NVRTC: /nowhere/libnvrtc.so");
    setenv("MC_NVRTC", SOME_LIBRARY, 1);
    expect_refusal(FUTURE_MAJOR, 90, "has no nvrtcVersion");
    setenv("MC_NVRTC", REAL_NVRTC, 1);
    expect_refusal(11, 90, "and the driver is for CUDA");
    expect_refusal(FUTURE_MAJOR, 30, "no longer builds for sm_30");
}

Test(search, says_where_it_looked)
{
    expect_refusal(13, 30, "under CUDA_HOME or in the Python environment");
}

static mc_status compile(int architecture, const char *source, const char *option,
                         mc_binary *binary)
{
    setenv("MC_NVRTC", REAL_NVRTC, 1);
    cr_assert_eq(nvrtc_open(FUTURE_MAJOR, architecture, &nvrtc), MC_OK, "%s", kit_cause());
    mc_unit unit = {.source = source, .options = &option, .option_count = option != NULL};
    return nvrtc_compile(&nvrtc, &unit, binary);
}

static const char kernel[] = "static int twice(int x) { return 2 * x; }\n"
                             "extern \"C\" __global__ void store(int *p) { *p = twice(VALUE); }\n";

Test(compile, gives_a_cubin_for_a_gpu_it_knows_and_ptx_for_a_newer_one)
{
    mc_binary binary;
    char known[256];
    char newer[256];
    cr_assert_eq(compile(75, kernel, "-DVALUE=1", &binary), MC_OK, "%s", kit_cause());
    cr_assert_arr_eq(binary.bytes, ELFMAG, SELFMAG);
    cr_assert_eq(nvrtc_identify(&nvrtc, known, sizeof known), MC_OK);
    free(binary.bytes);

    cr_assert_eq(compile(990, kernel, "-DVALUE=1", &binary), MC_OK, "%s", kit_cause());
    cr_assert_eq(strlen(binary.bytes) + 1, binary.size);
    cr_assert(strstr(binary.bytes, ".entry store"));
    cr_assert_eq(nvrtc_identify(&nvrtc, newer, sizeof newer), MC_OK);
    cr_assert_str_neq(known, newer);
    free(binary.bytes);
}

Test(compile, gives_the_log_as_the_cause)
{
    mc_binary binary;
    cr_assert_eq(compile(90, kernel, NULL, &binary), MC_ERROR_BUILD);
    cr_assert(strstr(kit_cause(), "(2)") && strstr(kit_cause(), "VALUE"), "%s", kit_cause());
    cr_assert_eq(compile(90, kernel, "--nonsense", &binary), MC_ERROR_BUILD);
    cr_assert(strstr(kit_cause(), "--nonsense"), "%s", kit_cause());
}

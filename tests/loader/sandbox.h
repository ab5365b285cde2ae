/* Each test is a process with an empty folder as its MC_ADAPTER_PATH, and with a copy of the loader
 * that has no adapters beside it. */
#ifndef LOADER_SANDBOX_H
#define LOADER_SANDBOX_H

#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include "fake_adapter.h"
#include "files.h"
#include "scratch.h"

#define SUITE(name) TestSuite(name, .init = open_sandbox, .fini = close_scratch)

#define CONTAINS(text, part) \
    cr_assert(strstr(text, part), "\"%s\" is not in \"%s\"", (const char *)(part), text)

#define FAILS(call, expected, part) \
    do { \
        cr_assert_eq(call, expected, "%s", mc_last_error()); \
        CONTAINS(mc_last_error(), part); \
    } while (0)

void open_sandbox(void);

/* Formatted text that lives until the test ends. */
__attribute__((format(printf, 1, 2))) const char *text_of(const char *format, ...);

const char *make_folder(const char *name);
const char *adapter_path(const char *folder, const char *name);
size_t file_size(const char *path);
void copy_file(const char *from, const char *to, size_t size);

/* These copy the fake adapter and give its path; fake_adapter.c lists the settings. */
const char *add_fake(const char *name, const char *settings);
const char *add_fake_in(const char *folder, const char *name);

/* cuda with two GPUs, opencl with a CPU, a GPU and an accelerator, and native_cpu. */
void add_workstation(void);

/* The selected devices' names, separated by spaces. */
const char *device_names(void);

mc_device *default_device(void);
mc_adapter_info info_of(const char *path);

/* How often the fake at `path` was started, or -1 if it was never opened. */
int starts_of(const char *path);

/* Runs `body` in a forked child, and asserts that it gives true. */
void in_child(bool (*body)(const void *data), const void *data);

#endif

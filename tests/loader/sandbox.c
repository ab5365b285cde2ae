#include "sandbox.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void open_sandbox(void)
{
    open_scratch_like(SANDBOX_PARENT "/sandbox XXXXXX");
    setenv("MC_ADAPTER_PATH", scratch, 1);
    unsetenv("MC_ADAPTERS");
    unsetenv("MC_LAYERS");
    unsetenv("MC_LOG");
}

const char *text_of(const char *format, ...)
{
    static char arena[1 << 20];
    static size_t used;
    char *text = arena + used;
    va_list values;
    va_start(values, format);
    used += (size_t)vsnprintf(text, sizeof arena - used, format, values) + 1;
    va_end(values);
    if (used >= sizeof arena) abort();
    return text;
}

const char *make_folder(const char *name)
{
    const char *path = text_of("%s/%s", scratch, name);
    cr_assert_eq(mkdir(path, 0700), 0);
    return path;
}

const char *adapter_path(const char *folder, const char *name)
{
    return text_of("%s/libmc_adapter_%s.so.0", folder, name);
}

size_t file_size(const char *path)
{
    struct stat facts;
    cr_assert_eq(stat(path, &facts), 0);
    return (size_t)facts.st_size;
}

void copy_file(const char *from, const char *to, size_t size)
{
    int source = open(from, O_RDONLY);
    int target = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0700);
    cr_assert_eq(sendfile(target, source, NULL, size), (ssize_t)size);
    close(source);
    close(target);
}

const char *add_fake_in(const char *folder, const char *name)
{
    const char *path = adapter_path(folder, name);
    copy_file(FAKE_ADAPTER, path, file_size(FAKE_ADAPTER));
    return path;
}

const char *add_fake(const char *name, const char *settings)
{
    setenv(text_of("FAKE_%s", name), settings, 1);
    return add_fake_in(scratch, name);
}

void add_workstation(void)
{
    add_fake("opencl", "devices=cgx");
    add_fake("native_cpu", "devices=c");
    add_fake("cuda", "devices=gg");
}

const char *device_names(void)
{
    mc_device *devices[32];
    size_t count;
    if (mc_device_list(devices, 32, &count) != MC_OK) return mc_last_error();
    const char *names = "";
    for (size_t i = 0; i < count; i++)
        names = text_of("%s%s%s", names, i ? " " : "", mc_device_name(devices[i]));
    return names;
}

mc_device *default_device(void)
{
    mc_device *device;
    cr_assert_eq(mc_device_default(&device), MC_OK, "%s", mc_last_error());
    return device;
}

mc_adapter_info info_of(const char *path)
{
    mc_adapter_info adapters[128];
    size_t count;
    cr_assert_eq(mc_adapter_list(adapters, 128, &count), MC_OK, "%s", mc_last_error());
    size_t index = 0;
    while (index < count && strcmp(adapters[index].path, path) != 0)
        index++;
    cr_assert_lt(index, count, "%s is not listed", path);
    return adapters[index];
}

int starts_of(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    return library ? *(int *)dlsym(library, "fake_starts") : -1;
}

void in_child(bool (*body)(const void *data), const void *data)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(!body(data));
    }
    int status = -1;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0, "the child ended with status %#x", status);
}

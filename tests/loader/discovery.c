/* Where adapters are looked for, and what becomes of files that are not quite adapters. */
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox.h"

SUITE(discovery);

static void expect_refused(const char *name, const char *reason)
{
    mc_adapter_info info = info_of(adapter_path(scratch, name));
    cr_assert_str_eq(info.name, name);
    cr_assert_eq(info.state, MC_ADAPTER_REFUSED, "%s", name);
    cr_assert_eq(info.device_count, 0);
    CONTAINS(info.reason, reason);
}

Test(discovery, files_that_are_no_adapters_are_refused_with_a_reason)
{
    const char *good = add_fake("good", "devices=c");
    copy_file(TEXT_FILE, adapter_path(scratch, "text"), 200);
    copy_file(TEXT_FILE, adapter_path(scratch, "empty"), 0);
    copy_file(NO_ADAPTER, adapter_path(scratch, "library"), file_size(NO_ADAPTER));
    copy_file("/proc/self/exe", adapter_path(scratch, "program"), file_size("/proc/self/exe"));
    cr_assert_eq(mkdir(adapter_path(scratch, "folder"), 0700), 0);
    cr_assert_eq(mkfifo(adapter_path(scratch, "pipe"), 0600), 0);
    cr_assert_eq(symlink("nowhere", adapter_path(scratch, "dangling")), 0);
    cr_assert_eq(symlink(good, adapter_path(scratch, "twin")), 0);

    cr_assert_str_eq(device_names(), "good:0");
    expect_refused("text", "not a shared library");
    expect_refused("empty", "not a shared library");
    expect_refused("library", "does not export mc_adapter_table");
    expect_refused("program", "cannot be loaded");
    expect_refused("folder", "not a regular file");
    expect_refused("pipe", "not a regular file");
    expect_refused("dangling", "No such file");
    expect_refused("twin", "same library");
    cr_assert_eq(starts_of(good), 1);
}

Test(discovery, a_library_cut_anywhere_is_refused)
{
    size_t whole = file_size(FAKE_ADAPTER);
    const size_t sizes[] = {4, 63, 64, 200, 1000, 4096, 4097, 8192, whole / 2, whole - 1};
    const size_t count = sizeof sizes / sizeof *sizes;
    add_fake("good", "devices=c");
    for (size_t i = 0; i < count; i++)
        copy_file(FAKE_ADAPTER, adapter_path(scratch, text_of("cut%zu", i)), sizes[i]);
    cr_assert_str_eq(device_names(), "good:0");
    for (size_t i = 0; i < count; i++)
        expect_refused(text_of("cut%zu", i), "truncated");
}

Test(discovery, bad_tables_and_failed_starts_are_refused_with_a_reason)
{
    static const char *const faults[][2] = {{"no_table", "no table"},
                                            {"version_2", "version 2"},
                                            {"tiny", "lacks"},
                                            {"no_start", "lacks"},
                                            {"fail", "the driver is on fire"},
                                            {"wrong_device", "the loader's table"}};
    const size_t count = sizeof faults / sizeof *faults;
    add_fake("good", "devices=c");
    for (size_t i = 0; i < count; i++)
        add_fake(faults[i][0], text_of("devices=g %s", faults[i][0]));
    cr_assert_str_eq(device_names(), "good:0");
    cr_assert_str_empty(mc_last_error());
    for (size_t i = 0; i < count; i++)
        expect_refused(faults[i][0], faults[i][1]);
    cr_assert_eq(starts_of(adapter_path(scratch, "version_2")), 0);
}

Test(discovery, the_first_usable_file_of_a_name_hides_later_ones)
{
    const char *broken = adapter_path(make_folder("a"), "good");
    copy_file(TEXT_FILE, broken, 10);
    const char *first = add_fake_in(make_folder("b"), "good");
    const char *second = add_fake_in(make_folder("c"), "good");
    setenv("MC_ADAPTER_PATH",
           text_of("%s/none:%s/a:%s/b/:%s/c:%s/b", scratch, scratch, scratch, scratch, scratch), 1);

    size_t count;
    cr_assert_eq(mc_adapter_list(NULL, 0, &count), MC_OK);
    cr_assert_eq(count, 3);
    cr_assert_eq(info_of(broken).state, MC_ADAPTER_REFUSED);
    cr_assert_eq(info_of(first).state, MC_ADAPTER_LOADED);
    cr_assert_eq(info_of(second).state, MC_ADAPTER_DESELECTED);
    CONTAINS(info_of(second).reason, first);
    cr_assert_eq(starts_of(second), -1);
}

Test(discovery, links_and_leftovers_of_an_adapter_are_not_listed)
{
    const char *good = add_fake("good", "devices=c");
    cr_assert_eq(symlink(good, text_of("%s/libmc_adapter_good.so", scratch)), 0);
    copy_file(good, text_of("%s.dpkg-new", good), file_size(good));
    copy_file(good, text_of("%s/libmc_adapter_unversioned.so", scratch), file_size(good));
    size_t count;
    cr_assert_eq(mc_adapter_list(NULL, 0, &count), MC_OK);
    cr_assert_eq(count, 2);
    cr_assert_str_eq(device_names(), "good:0 unversioned:0");
}

Test(discovery, the_current_directory_is_never_searched)
{
    add_fake("planted", "crash");
    add_fake_in(make_folder("below"), "good");
    cr_assert_eq(chdir(scratch), 0);
    setenv("MC_ADAPTER_PATH", ":.::./:below/..:below: :", 1);
    cr_assert_str_eq(device_names(), "good:0");
}

Test(discovery, a_bad_setting_is_an_error_and_no_reason_to_take_another_device)
{
    add_fake("native_cpu", "devices=c- bad_setting");
    add_fake("opencl", "devices=c");
    mc_device *device;
    for (int i = 0; i < 2; i++)
        FAILS(mc_device_default(&device), MC_ERROR_INVALID_ARGUMENT, "FAKE_SPEED is no number");
    setenv("FAKE_CORRECTED", "yes", 1);
    cr_assert_str_eq(device_names(), "native_cpu:0 opencl:0");
    cr_assert_str_eq(info_of(adapter_path(scratch, "native_cpu")).reason, "device 1 is unusable");
}

Test(discovery, a_driver_may_fork_or_call_back_while_it_starts)
{
    const char *path = add_fake("odd", "devices=c forks calls_back");
    cr_assert_str_eq(device_names(), "odd:0");
    CONTAINS(info_of(path).reason, "called by an adapter that is being loaded");
}

static bool opens_on_first_call_only(const void *path)
{
    return starts_of(path) == -1 && strcmp(device_names(), "good:0") == 0 && starts_of(path) == 1;
}

Test(discovery, a_program_that_calls_nothing_opens_nothing_and_can_fork)
{
    const char *path = add_fake("good", "devices=c");
    in_child(opens_on_first_call_only, path);
    cr_assert_eq(starts_of(path), -1);
}

static void *list_devices(void *count)
{
    mc_device_list(NULL, 0, count);
    return NULL;
}

static bool keeps_only_the_started_adapter(const void *unused)
{
    (void)unused;
    mc_adapter_info adapters[3];
    size_t count;
    return strcmp(device_names(), "native_cpu:0") == 0 &&
           mc_adapter_list(adapters, 3, &count) == MC_OK && strstr(adapters[1].reason, "forked") &&
           strstr(adapters[2].reason, "forked");
}

Test(discovery, a_fork_in_the_middle_of_discovery_hangs_nobody)
{
    int sockets[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    setenv("FAKE_SOCKET", text_of("%d", sockets[1]), 1);
    add_workstation();
    setenv("FAKE_cuda", "devices=gg blocks", 1);

    pthread_t thread;
    size_t count = 0;
    char byte;
    cr_assert_eq(pthread_create(&thread, NULL, list_devices, &count), 0);
    cr_assert_eq(read(sockets[0], &byte, 1), 1);
    in_child(keeps_only_the_started_adapter, NULL);
    cr_assert_eq(write(sockets[0], &byte, 1), 1);
    pthread_join(thread, NULL);
    cr_assert_eq(count, 6);
}

static bool has_the_native_cpu(const void *unused)
{
    (void)unused;
    return strcmp(device_names(), "native_cpu:0") == 0;
}

Test(discovery, a_child_forked_while_the_native_cpu_starts_has_it)
{
    int sockets[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    setenv("FAKE_SOCKET", text_of("%d", sockets[1]), 1);
    add_fake("native_cpu", "devices=c blocks slow");

    pthread_t thread;
    size_t count = 0;
    char byte;
    cr_assert_eq(pthread_create(&thread, NULL, list_devices, &count), 0);
    cr_assert_eq(read(sockets[0], &byte, 1), 1);
    cr_assert_eq(write(sockets[0], &byte, 1), 1);
    in_child(has_the_native_cpu, NULL);
    pthread_join(thread, NULL);
    cr_assert_eq(count, 1);
}

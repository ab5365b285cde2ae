/* MC_ADAPTERS and MC_LAYERS. */
#include <stdio.h>

#include "sandbox.h"

SUITE(selection);

typedef struct {
    const char *selector;
    const char *devices;
} example;

#define EVERYTHING "cuda:0 cuda:1 opencl:1 native_cpu:0 opencl:0 opencl:2"

static bool selects(const void *data)
{
    const example *each = data;
    setenv("MC_ADAPTERS", each->selector, 1);
    if (strcmp(device_names(), each->devices) == 0) return true;
    fprintf(stderr, "\"%s\" gave \"%s\"\n", each->selector, device_names());
    return false;
}

Test(selection, every_form_selects_its_devices_in_order)
{
    static const example examples[] = {
        {"", EVERYTHING},
        {" \t ", EVERYTHING},
        {",;,", EVERYTHING},
        {"*", EVERYTHING},
        {"*:*", EVERYTHING},
        {"native_cpu", "native_cpu:0"},
        {"  Native_CPU : CPU \n", "native_cpu:0"},
        {"cuda,opencl", "cuda:0 cuda:1 opencl:1 opencl:0 opencl:2"},
        {"native_cpu;cuda;", "native_cpu:0 cuda:0 cuda:1"},
        {"cuda:0,1;opencl:gpu", "cuda:0 cuda:1 opencl:1"},
        {"cuda:1,0", "cuda:1 cuda:0"},
        {"cuda:1,*", "cuda:1 cuda:0"},
        {"cuda:1,native_cpu,opencl:cpu,gpu", "cuda:1 native_cpu:0 opencl:0 opencl:1"},
        {"cuda:1,*:cpu", "cuda:1 native_cpu:0 opencl:0"},
        {"opencl:0;*", "opencl:0 cuda:0 cuda:1 opencl:1 native_cpu:0 opencl:2"},
        {"cuda,cuda:0,0", "cuda:0 cuda:1"},
        {"cuda:7", ""},
        {"cuda:cpu", ""},
        {"*:gpu", "cuda:0 cuda:1 opencl:1"},
        {"*:0", "cuda:0 native_cpu:0 opencl:0"},
        {"opencl:fpga", "opencl:2"},
        {"!cuda", "opencl:1 native_cpu:0 opencl:0 opencl:2"},
        {"! cuda:* ; !opencl", "native_cpu:0"},
        {"!*:gpu", "native_cpu:0 opencl:0 opencl:2"},
        {"!opencl:0,2", "cuda:0 cuda:1 opencl:1 native_cpu:0"},
        {"opencl:*;!opencl:0", "opencl:1 opencl:2"},
        {"!cuda:0;cuda", "cuda:1"},
        {"cuda:0,!cuda", ""},
        {"!*", ""},
    };
    add_workstation();
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++)
        in_child(selects, &examples[i]);
}

Test(selection, errors_name_the_bad_word_and_the_valid_ones_and_change_nothing)
{
    static const char filters[] = "an index, cpu, gpu, fpga or *";
    static const char names[] = "adapters found: native_cpu, cuda, opencl";
    static const char *const examples[][3] = {
        {"native_cpu:garbage", "\"garbage\"", filters},
        {"cuda:0,garbage", "\"garbage\"", filters},
        {"cuda:", "\"\"", filters},
        {"cuda:-1", "\"-1\"", filters},
        {"cuda:0.1", "\"0.1\"", filters},
        {"cuda:0:1", "\"0:1\"", filters},
        {"cuda:18446744073709551616", "\"18446744073709551616\"", filters},
        {"cudda", "\"cudda\"", names},
        {"cud", "\"cud\"", names},
        {"!cudda", "\"cudda\"", names},
        {"cuda,level_zero:*", "\"level_zero\"", names},
        {"cuda:0;1", "\"1\"", names},
        {"cuda opencl", "\"cuda opencl\"", names},
        {"gpu", "\"gpu\"", names},
        {"!", "\"\"", names},
        {":0", "\"\"", names},
        {"%s%n", "\"%s%n\"", names},
        {"/no/such/adapter.so", "\"/no/such/adapter.so\"", "No such file"},
    };
    add_workstation();
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        mc_device *device = (mc_device *)&device;
        setenv("MC_ADAPTERS", examples[i][0], 1);
        FAILS(mc_device_default(&device), MC_ERROR_INVALID_ARGUMENT, examples[i][1]);
        CONTAINS(mc_last_error(), examples[i][2]);
        cr_assert_null(device);
    }
    cr_assert_eq(starts_of(adapter_path(scratch, "cuda")), -1);
    unsetenv("MC_ADAPTERS");
    cr_assert_str_eq(device_names(), EVERYTHING);
}

Test(selection, the_native_cpu_is_preferred_to_every_other_cpu)
{
    add_fake("aardvark", "devices=c");
    add_fake("opencl", "devices=xc");
    add_fake("cuda", "");
    add_fake("native_cpu", "devices=c");
    cr_assert_str_eq(device_names(), "native_cpu:0 opencl:1 aardvark:0 opencl:0");
}

Test(selection, an_index_counts_unusable_devices_too)
{
    const char *path = add_fake("opencl", "devices=--g");
    setenv("MC_ADAPTERS", "opencl:2", 1);
    cr_assert_str_eq(device_names(), "opencl:2");
    cr_assert_str_eq(info_of(path).reason, "device 0 is unusable\ndevice 1 is unusable");
}

Test(selection, a_deselected_adapter_is_never_opened)
{
    static const example examples[] = {{"good", "good:0"},
                                       {"!bad", "good:0"},
                                       {"*;!bad:*", "good:0"},
                                       {"bad,good,!BAD", "good:0"}};
    const char *bad = add_fake("bad", "crash");
    add_fake("good", "devices=c");
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++)
        in_child(selects, &examples[i]);
    setenv("MC_ADAPTERS", text_of("!%s", bad), 1);
    cr_assert_eq(info_of(bad).state, MC_ADAPTER_DESELECTED);
}

Test(selection, a_path_names_an_adapter_anywhere_and_keeps_its_case)
{
    add_workstation();
    setenv("FAKE_Mine", "devices=cg", 1);
    const char *mine = add_fake_in(make_folder("My: folder"), "Mine");
    const char *cuda = adapter_path(scratch, "cuda");
    setenv("MC_ADAPTERS", text_of(" %s :0,%s:1;cuda;%s", mine, cuda, mine), 1);
    cr_assert_str_eq(device_names(), "Mine:0 cuda:1 cuda:0 Mine:1");
    cr_assert_eq(starts_of(mine), 1);
    cr_assert_eq(starts_of(cuda), 1);
}

Test(selection, an_own_adapter_that_is_not_installed_is_passed_over)
{
    add_fake("native_cpu", "devices=c");
    in_child(selects, &(example){"cuda,opencl,native_cpu", "native_cpu:0"});
    in_child(selects, &(example){"!cuda", "native_cpu:0"});

    mc_device *device;
    setenv("MC_ADAPTERS", "cuda", 1);
    FAILS(mc_device_default(&device), MC_ERROR_NO_DEVICE, "cuda: it is not installed");
    CONTAINS(mc_last_error(), "adapters found: native_cpu");
}

Test(selection, having_no_device_comes_with_every_adapters_reason)
{
    add_fake("cuda", "devices=-");
    add_fake("opencl", "fail");
    add_fake("native_cpu", "devices=c");
    setenv("MC_ADAPTERS", "*:gpu", 1);
    mc_device *device;
    FAILS(mc_device_default(&device), MC_ERROR_NO_DEVICE, "MC_ADAPTERS=*:gpu");
    CONTAINS(mc_last_error(), "cuda: device 0 is unusable");
    CONTAINS(mc_last_error(), "the driver is on fire");
    CONTAINS(mc_last_error(), "native_cpu: MC_ADAPTERS selects none of its devices");
    cr_assert_str_empty(device_names());
}

Test(selection, layers_are_never_ignored)
{
    add_fake("good", "devices=c");
    mc_device *device;
    setenv("MC_LAYERS", "trace, nonsense", 1);
    FAILS(mc_device_default(&device), MC_ERROR_INVALID_ARGUMENT, "\"nonsense\"");
    CONTAINS(mc_last_error(), "validate, leaks and trace");
    setenv("MC_LAYERS", " Leaks ;, VALIDATE", 1);
    cr_assert_str_eq(device_names(), "good:0");
}

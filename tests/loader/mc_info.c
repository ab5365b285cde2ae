/* mc-info, run on fake adapters. */
#ifdef HAVE_JSON
#include <cjson/cJSON.h>
#endif

#include "command.h"
#include "sandbox.h"

SUITE(mc_info);

/* Quotes, a terminal escape, then a valid character, a lone continuation byte, an overlong slash, a
 * surrogate, a code beyond Unicode and a character cut short. */
#define AWKWARD "\"\\\033[2J \xC3\xA9 \x80 \xC0\xAF \xED\xA0\x80 \xF4\x90\x80\x80 \xE2\x82"
#define BAD "\xEF\xBF\xBD"
#define AWKWARD_AS_UNICODE \
    "\"\\\033[2J \xC3\xA9 " BAD " " BAD BAD " " BAD BAD BAD " " BAD BAD BAD BAD " " BAD BAD

static const char *output, *errors;

static int run(const char *option)
{
    setenv("LD_LIBRARY_PATH", LONE_LOADER_DIR, 1);
    const command_result *result = RUN_COMMAND(NULL, MC_INFO, option);
    output = result->output;
    errors = result->errors;
    return result->exit_code;
}

Test(mc_info, lists_adapters_with_their_reasons_and_devices_with_their_capabilities)
{
    add_workstation();
    copy_file(TEXT_FILE, adapter_path(scratch, "text"), 200);
    setenv("MC_ADAPTERS", "cuda:1;*;!opencl", 1);
    cr_assert_eq(run(NULL), 0);
    cr_assert_str_empty(errors);
    CONTAINS(output, "cuda: loaded, 2 devices");
    CONTAINS(output, "opencl: deselected");
    CONTAINS(output, text_of("text: refused\n    %s\n    it is not a shared library",
                             adapter_path(scratch, "text")));
    CONTAINS(output, "memory              8 PiB");
    CONTAINS(output, "build             yes");
    CONTAINS(output, "capture           no: it is a fake");
    CONTAINS(output, "Default device: cuda:1");
}

Test(mc_info, a_drivers_text_cannot_steer_the_terminal)
{
    add_fake("good", "devices=c");
    setenv("FAKE_TEXT", AWKWARD "\xC2\x9B", 1);
    cr_assert_eq(run(NULL), 0);
    CONTAINS(output, "\"\\\\x1b[2J \xC3\xA9 \\x80 \\xc0\\xaf");
    cr_assert_null(strpbrk(output, "\033\x9B"));
}

Test(mc_info, fails_when_there_is_no_device_and_says_why)
{
    add_fake("cuda", "devices=-");
    cr_assert_eq(run(NULL), 1);
    CONTAINS(output, "cuda: loaded, 0 devices");
    CONTAINS(errors, "device 0 is unusable");
    setenv("MC_ADAPTERS", "cuda:garbage", 1);
    cr_assert_eq(run(NULL), 1);
    CONTAINS(errors, "\"garbage\"");
}

Test(mc_info, options_open_no_adapter)
{
    add_fake("bad", "crash");
    cr_assert_eq(run("--help"), 0);
    CONTAINS(output, "--json");
    cr_assert_eq(run("--version"), 0);
    CONTAINS(output, mc_version());
    cr_assert_eq(run("--nonsense"), 2);
    CONTAINS(errors, "--nonsense");
    cr_assert_eq(run("extra"), 2);
    cr_assert_eq(RUN_COMMAND(NULL, "sh", "-c", "\"$0\" --help >/dev/full", MC_INFO)->exit_code, 1);
}

#ifdef HAVE_JSON
static const char *string_in(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
    cr_assert_not_null(text, "%s is no string in %s", name, output);
    return text;
}

Test(mc_info, json_is_valid_for_any_bytes)
{
    const char *folder = make_folder(AWKWARD);
    add_fake_in(folder, "good");
    setenv("MC_ADAPTER_PATH", folder, 1);
    setenv("FAKE_TEXT", AWKWARD, 1);
    cr_assert_eq(run("--json"), 0);
    cr_assert_null(strchr(output, '\033'));
    CONTAINS(output, "9007199254740993");

    cJSON *root = cJSON_ParseWithOpts(output, NULL, true);
    const cJSON *adapter = cJSON_GetArrayItem(cJSON_GetObjectItem(root, "adapters"), 0);
    const cJSON *device = cJSON_GetArrayItem(cJSON_GetObjectItem(root, "devices"), 0);
    const cJSON *capabilities = cJSON_GetObjectItem(device, "capabilities");
    CONTAINS(string_in(adapter, "path"), AWKWARD_AS_UNICODE);
    cr_assert_str_eq(string_in(adapter, "reason"), AWKWARD_AS_UNICODE);
    cr_assert_str_eq(string_in(device, "name"), AWKWARD_AS_UNICODE);
    cr_assert_str_eq(string_in(device, "type"), "cpu");
    cr_assert(cJSON_IsTrue(cJSON_GetObjectItem(capabilities, "build")));
    cr_assert(cJSON_IsFalse(cJSON_GetObjectItem(capabilities, "share")));
    cr_assert_str_eq(string_in(cJSON_GetObjectItem(device, "unsupported"), "share"),
                     "it is a fake");
    cr_assert(cJSON_GetNumberValue(cJSON_GetObjectItem(root, "default_device")) == 0);
    cJSON_Delete(root);
}

Test(mc_info, json_carries_errors)
{
    setenv("MC_ADAPTERS", "\xFF", 1);
    cr_assert_eq(run("--json"), 1);
    cJSON *root = cJSON_ParseWithOpts(output, NULL, true);
    CONTAINS(string_in(root, "error"), "no adapter \"" BAD "\"");
    cr_assert(cJSON_IsNull(cJSON_GetObjectItem(root, "default_device")));
    cJSON_Delete(root);
}
#else
Test(mc_info, json_says_what_it_lacks)
{
    cr_assert_eq(run("--json"), 2);
    CONTAINS(errors, "cJSON");
}
#endif

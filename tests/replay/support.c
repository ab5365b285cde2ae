#include "support.h"

#include <ctype.h>
#include <stdlib.h>

#include "command.h"

static trace latest;

const trace *read_bytes(const char *bytes, size_t size)
{
    static bool accepted;
    if (accepted) trace_release(&latest);
    FILE *file = fmemopen((void *)bytes, size, "r");
    cr_assert(file);
    accepted = trace_read(&latest, file, NULL);
    fclose(file);
    return accepted ? &latest : NULL;
}

const trace *read_text(const char *text)
{
    cr_assert(read_bytes(text, strlen(text)), "%s in:\n%.500s", latest.error, text);
    return &latest;
}

const char *refusal_of(const char *text)
{
    if (text) cr_assert(!read_bytes(text, strlen(text)), "accepted:\n%.500s", text);
    return latest.error;
}

const public_trace public_traces[] = {
    {"transformer-train-128", 6526, 5303480324},
    {"transformer-train-512", 7591, 10716528648},
    {"transformer-infer-1024", 1280, 1175724032},
    {"resnet50", 1042, 1515472556},
    {"pangu-2.6B", 18692, 5530099775},
    {"minimalloc-K", 454, 1048576},
    {0},
};

const char *public_path(const public_trace *which)
{
    static char path[4096];
    const char *folder = getenv("MC_DATA_DIR");
    if (!folder || !*folder) cr_skip_test("MC_DATA_DIR is not set");
    snprintf(path, sizeof path, "%s/traces/%s.csv", folder, which->name);
    return path;
}

const outcome *run_program(const char *const *arguments)
{
    static outcome result;
    const command_result *done = run_command(NULL, arguments);
    cJSON_Delete(result.json);
    result = (outcome){done->exit_code, done->output, done->errors,
                       cJSON_ParseWithOpts(done->output, NULL, true)};
    return &result;
}

const cJSON *member(const outcome *result, const char *path)
{
    const cJSON *item = result->json;
    char names[100], *rest = names;
    snprintf(names, sizeof names, "%s", path);
    for (const char *name; (name = strsep(&rest, "."));)
        item = isdigit(*name) ? cJSON_GetArrayItem(item, *name - '0')
                              : cJSON_GetObjectItemCaseSensitive(item, name);
    cr_assert(item, "no %s in: %s%s", path, result->output, result->errors);
    return item;
}

#include "support.h"

#include <ctype.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static trace latest;
static char scratch[] = "/tmp/mc-replay-XXXXXX";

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

static void load(const char *path, char **text)
{
    FILE *file = fopen(path, "re");
    cr_assert(file, "cannot open %s", path);
    free(*text);
    *text = NULL;
    size_t capacity = 0;
    if (getdelim(text, &capacity, '\0', file) < 0) **text = '\0';
    fclose(file);
}

const char *file_text(const char *path)
{
    static char *text;
    load(path, &text);
    return text;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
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

void enter_scratch(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const outcome *run_program(const char *const *arguments)
{
    static outcome result;
    posix_spawn_file_actions_t actions;
    int flags = O_WRONLY | O_CREAT | O_TRUNC, status;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "output", flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "errors", flags, 0600);
    cr_assert_eq(posix_spawnp(&child, *arguments, &actions, NULL, (char **)arguments, environ), 0,
                 "cannot run %s", *arguments);
    posix_spawn_file_actions_destroy(&actions);
    cr_assert_eq(waitpid(child, &status, 0), child);
    load("output", &result.output);
    load("errors", &result.errors);
    cr_assert(WIFEXITED(status), "%s was killed: %s", *arguments, result.errors);
    result.status = WEXITSTATUS(status);
    cJSON_Delete(result.json);
    result.json = cJSON_ParseWithOpts(result.output, NULL, true);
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

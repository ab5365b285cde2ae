/* MC_ADAPTERS, on a made-up machine, so that no path in the input reaches the file system. */
#include <ctype.h>

#include "error.h"
#include "fuzz.h"
#include "search.h"
#include "selection.h"

enum { ADAPTERS = 3, DEVICES_EACH = 3, DEVICES = ADAPTERS * DEVICES_EACH };

static const char *const names[ADAPTERS] = {"native_cpu", "cuda", "other"};
static found_device devices[ADAPTERS][DEVICES_EACH];
static adapter *machine[ADAPTERS];

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    for (size_t i = ADAPTERS; i-- > 0;) {
        FUZZ_CHECK(machine[i] = calloc(1, sizeof(adapter)));
        snprintf(machine[i]->name, sizeof machine[i]->name, "%s", names[i]);
        machine[i]->next = i + 1 < ADAPTERS ? machine[i + 1] : NULL;
        machine[i]->file.inode = i + 1;
        machine[i]->devices = devices[i];
        machine[i]->device_count = DEVICES_EACH;
        for (size_t j = 0; j < DEVICES_EACH; j++)
            devices[i][j] = (found_device){(mc_device *)&devices[i][j], (i + j) % 3, j};
    }
    return 0;
}

mc_status search_path(adapter **list, word path, file_id *file)
{
    (void)list;
    *file = machine[ADAPTERS - 1]->file;
    return word_is(path, "/a:b/other") ? MC_OK : fail(MC_ERROR_INVALID_ARGUMENT, "no such file");
}

mc_status search_directories(adapter **list)
{
    *list = machine[0];
    return MC_OK;
}

bool is_own_adapter(word name)
{
    return word_is(name, "opencl");
}

void add_names_to_cause(const adapter *list)
{
    (void)list;
}

typedef struct {
    mc_status status;
    size_t count;
    mc_device *devices[DEVICES];
} choice;

static size_t owner_of(const mc_device *device)
{
    return (size_t)((const found_device *)device - devices[0]) / DEVICES_EACH;
}

/* Each device comes once, from an adapter that is opened. A refusal names the variable. */
static choice choose(const char *text, const char *suffix)
{
    char *whole;
    selection rules;
    adapter *adapters = NULL;
    FUZZ_CHECK(asprintf(&whole, "%s%s", text, suffix) >= 0);
    fuzz_set_variable("MC_ADAPTERS", whole);
    choice made = {.status = selection_read(&rules, &adapters)};
    if (made.status == MC_OK)
        made.count = selection_choose(&rules, adapters, made.devices);
    else
        FUZZ_CHECK(made.status == MC_ERROR_INVALID_ARGUMENT && strstr(last_cause(), "MC_ADAPTERS"));
    for (size_t i = 0; i < made.count; i++) {
        FUZZ_CHECK(selection_opens(&rules, machine[owner_of(made.devices[i])]));
        for (size_t j = 0; j < i; j++)
            FUZZ_CHECK(made.devices[i] != made.devices[j]);
    }
    free(rules.text);
    free(rules.rules);
    free(whole);
    return made;
}

static void expect_same(choice left, choice right)
{
    FUZZ_CHECK(left.status == right.status && left.count == right.count);
    FUZZ_CHECK(memcmp(left.devices, right.devices, left.count * sizeof(mc_device *)) == 0);
}

static choice without(choice all, size_t owner)
{
    choice rest = {.status = all.status};
    for (size_t i = 0; i < all.count; i++)
        if (owner_of(all.devices[i]) != owner) rest.devices[rest.count++] = all.devices[i];
    return rest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    choice plain = choose(text, "");
    expect_same(choose(text, " ;,"), plain);
    expect_same(choose(text, ";!cuda"), without(plain, 1));
    for (char *character = text; *character; character++)
        *character = (char)toupper((unsigned char)*character);
    expect_same(choose(text, ""), plain);
    free(text);
    return 0;
}

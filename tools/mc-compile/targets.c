#include "targets.h"

#include <dlfcn.h>
#include <string.h>

#include "program/image.h"

enum { MOST_ADAPTERS = 256 };

/* The loader finds the files, and is told to open none: an adapter can be started only once. */
static mc_status find_adapter(compiler *wanted)
{
    static mc_adapter_info adapters[MOST_ADAPTERS];
    size_t count;
    if (setenv("MC_ADAPTERS", "!*", true) != 0 || unsetenv("MC_LAYERS") != 0) die("out of memory");
    if (mc_adapter_list(adapters, MOST_ADAPTERS, &count) != MC_OK) die("%s", mc_last_error());
    for (size_t i = 0; !wanted->path && i < count && i < MOST_ADAPTERS; i++)
        if (strcmp(adapters[i].name, wanted->name) == 0) wanted->path = adapters[i].path;
    if (wanted->path) return MC_OK;
    return kit_fail(MC_ERROR_UNSUPPORTED,
                    "no adapter of this name is installed or in MC_ADAPTER_PATH");
}

static mc_status start_adapter(compiler *wanted)
{
    KIT_TRY(find_adapter(wanted));
    void *library = dlopen(wanted->path, RTLD_NOW | RTLD_LOCAL);
    const mc_table *(*get_table)(void) = library ? dlsym(library, "mc_adapter_table") : NULL;
    if (!get_table) return kit_fail(MC_ERROR_UNSUPPORTED, "%s", dlerror());
    const mc_table *table = wanted->table = get_table();
    if (!table || table->version != MC_TABLE_VERSION ||
        table->size <= offsetof(mc_table, target_compile) || !table->targets_describe ||
        !table->target_compile)
        return kit_fail(MC_ERROR_UNSUPPORTED, "%s cannot build ahead of time", wanted->path);
    KIT_TRY(host_start(table, NULL));
    return table->targets_describe(&wanted->facts);
}

/* NULL, with the cause, if the adapter cannot compile. */
static compiler *compiler_of(target_set *set, const char *target)
{
    char *name = format_text("%.*s", (int)strcspn(target, ":"), target);
    compiler **place = &set->compilers;
    while (*place && strcmp((*place)->name, name) != 0)
        place = &(*place)->next;
    compiler started = {.name = name};
    if (*place || start_adapter(&started) != MC_OK) {
        free(name);
        return *place;
    }
    *place = malloc(sizeof started);
    if (!*place) die("out of memory");
    **place = started;
    return *place;
}

static void add_name(compiler *to, const char *name, size_t length)
{
    for (size_t i = 0; i < list_count(&to->targets); i++)
        if (strlen(list_at(&to->targets, i)) == length &&
            strncmp(list_at(&to->targets, i), name, length) == 0)
            return;
    list_add(&to->targets, format_text("%.*s", (int)length, name));
}

static void add_default_names(compiler *to)
{
    for (const char *rest = to->facts.defaults; *(rest += strspn(rest, " "));) {
        size_t length = strcspn(rest, " ");
        add_name(to, rest, length);
        rest += length;
    }
}

void targets_add(target_set *set, const char *target)
{
    if (strcmp(target, KIT_SOURCE_TARGET) == 0) {
        set->has_source = true;
        return;
    }
    compiler *adapter = compiler_of(set, target);
    if (!adapter)
        die("target %s: %s. The target " KIT_SOURCE_TARGET
            " serves any adapter that has a compiler "
            "where the program runs",
            target, kit_cause());
    const char *colon = strchr(target, ':');
    if (colon)
        add_name(adapter, colon + 1, strlen(colon + 1));
    else
        add_default_names(adapter);
}

void targets_add_defaults(target_set *set)
{
    static const char *const names[] = {"native_cpu", "cuda"};
    set->has_source = true;
    for (size_t i = 0; i < KIT_COUNT(names); i++) {
        compiler *adapter = compiler_of(set, names[i]);
        if (adapter)
            add_default_names(adapter);
        else
            warnx("the image gets no code for %s: %s", names[i], kit_cause());
    }
}

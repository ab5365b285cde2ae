#include "search.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log.h"

#define PREFIX "libmc_adapter_"
#define SOVERSION ".0"
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* GPUs come before CPUs whatever their adapter, so this order yields a CUDA GPU, an OpenCL GPU, the
 * native CPU, an OpenCL CPU. The native CPU also starts first, ahead of any slow driver. */
static const char *const own_adapters[] = {"native_cpu", "cuda", "opencl"};

static size_t rank_of(word name)
{
    size_t rank = 0;
    while (rank < COUNT(own_adapters) && !word_is(name, own_adapters[rank]))
        rank++;
    return rank;
}

bool is_own_adapter(word name)
{
    return rank_of(name) < COUNT(own_adapters);
}

static bool precedes(const char *first, const char *second)
{
    size_t first_rank = rank_of((word){first, strlen(first)});
    size_t second_rank = rank_of((word){second, strlen(second)});
    return first_rank != second_rank ? first_rank < second_rank : strcmp(first, second) < 0;
}

/* The <name> of libmc_adapter_<name><suffix>; empty for any other file. */
static word name_in(const char *file_name, const char *suffix)
{
    size_t length = strlen(file_name);
    size_t affixes = strlen(PREFIX) + strlen(suffix);
    if (length <= affixes || strncmp(file_name, PREFIX, strlen(PREFIX)) != 0 ||
        strcmp(file_name + length - strlen(suffix), suffix) != 0)
        return (word){file_name, 0};
    return (word){file_name + strlen(PREFIX), length - affixes};
}

static word name_of(const char *path)
{
    const char *file_name = strrchr(path, '/') + 1;
    word name = name_in(file_name, ".so" SOVERSION);
    if (!name.length) name = name_in(file_name, ".so");
    return name.length ? name : (word){file_name, strlen(file_name)};
}

static file_id identify(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? (file_id){facts.st_dev, facts.st_ino} : (file_id){0};
}

static mc_status add(adapter **list, const char *path, bool named_by_path)
{
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", SPELL(name_of(path)));
    file_id file = identify(path);
    for (; *list && !precedes(name, (*list)->name); list = &(*list)->next)
        if (same_name(name, (*list)->name) && same_file(file, (*list)->file)) return MC_OK;

    size_t path_size = strlen(path) + 1;
    adapter *found = calloc(1, sizeof *found + path_size);
    if (!found) return fail_host_memory();
    memcpy(found->name, name, strlen(name) + 1);
    memcpy(found->path, path, path_size);
    found->file = file;
    found->named_by_path = named_by_path;
    found->next = *list;
    *list = found;
    return MC_OK;
}

/* Like realpath. */
static bool resolve(word path, char resolved[PATH_MAX])
{
    char terminated[PATH_MAX];
    if (snprintf(terminated, sizeof terminated, "%.*s", SPELL(path)) < PATH_MAX)
        return realpath(terminated, resolved) != NULL;
    errno = ENAMETOOLONG;
    return false;
}

mc_status search_path(adapter **list, word path, file_id *file)
{
    char resolved[PATH_MAX];
    if (!resolve(path, resolved))
        return fail(MC_ERROR_INVALID_ARGUMENT, "there is no adapter at \"%.*s\": %s", SPELL(path),
                    strerror(errno));
    *file = identify(resolved);
    return add(list, resolved, true);
}

/* A file without a version counts only where no versioned one stands beside it. */
static bool is_adapter_file(DIR *entries, const char *file_name)
{
    if (name_in(file_name, ".so" SOVERSION).length) return true;
    if (!name_in(file_name, ".so").length) return false;
    char versioned[NAME_MAX + sizeof SOVERSION];
    snprintf(versioned, sizeof versioned, "%s" SOVERSION, file_name);
    return faccessat(dirfd(entries), versioned, F_OK, 0) != 0;
}

static mc_status add_entries(adapter **list, DIR *entries, const char *directory)
{
    log_line(MC_LOG_DEBUG, "searching %s", directory);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (!is_adapter_file(entries, entry->d_name)) continue;
        char path[PATH_MAX + NAME_MAX + 1];
        snprintf(path, sizeof path, "%s/%s", directory, entry->d_name);
        TRY(add(list, path, false));
    }
    return MC_OK;
}

static mc_status search_directory(adapter **list, word directory)
{
    char resolved[PATH_MAX];
    DIR *entries = resolve(directory, resolved) ? opendir(resolved) : NULL;
    if (!entries) {
        if (errno == ENOMEM) return fail_host_memory();
        log_line(MC_LOG_INFO, "cannot search %.*s: %s", SPELL(directory), strerror(errno));
        return MC_OK;
    }

    mc_status status = MC_OK;
    if (*directory.start != '/' && same_file(identify(resolved), identify(".")))
        log_line(MC_LOG_INFO, "the current directory is never searched");
    else
        status = add_entries(list, entries, resolved);
    closedir(entries);
    return status;
}

/* The origin is absolute, unlike dladdr's file name, so a chdir since loading does no harm. */
static mc_status search_beside_loader(adapter **list)
{
    static const char folder[] = "/mc-runtime";
    Dl_info symbol;
    void *loader;
    char directory[PATH_MAX + sizeof folder];
    if (!dladdr1(folder, &symbol, &loader, RTLD_DL_LINKMAP) ||
        dlinfo(loader, RTLD_DI_ORIGIN, directory) != 0)
        return fail(MC_ERROR_NO_DEVICE, "the loader cannot tell where it is installed");
    memcpy(directory + strlen(directory), folder, sizeof folder);
    return search_directory(list, (word){directory, strlen(directory)});
}

mc_status search_directories(adapter **list)
{
#ifdef LOADER_PRIVATE
    /* Only one loader can start an adapter. So a private copy, as in the Python wheel, prefers its
     * own, and leaves those on the path to the system's loader. */
    TRY(search_beside_loader(list));
#endif
    for (const char *cursor = secure_getenv("MC_ADAPTER_PATH"); cursor;) {
        word directory = word_next(&cursor, ":");
        if (directory.length) TRY(search_directory(list, directory));
    }
    return search_beside_loader(list);
}

void add_names_to_cause(const adapter *list)
{
    set_cause("%s; adapters found: %s", last_cause(), list ? list->name : "none");
    for (; list && list->next; list = list->next)
        if (!same_name(list->name, list->next->name))
            set_cause("%s, %s", last_cause(), list->next->name);
}

/* A handle names the exporter's descriptor, which the importer opens through /proc; Linux allows
 * that within one user. Process and descriptor numbers are reused, so the file's name holds a
 * random token, and nothing is opened unless its name has the handle's token. */
#include "sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fork.h"
#include "memory.h"
#include "slots.h"

#define FILE_NAME "mc-runtime-%016" PRIx64 "%016" PRIx64
#define PATH_BYTES 96
#define FIXED_SIZE (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

typedef struct {
    uint64_t token[2];
    int32_t process;
    int32_t descriptor; /* -1 for no file */
} file_name;

_Static_assert(sizeof(file_name) <= sizeof(mc_raw_handle), "a handle holds a file's name");

/* An allocation or an import. */
typedef struct mapping {
    char *address;
    size_t size;
    file_name file;
    file_name copy; /* valid during a fork */
    LIST_ENTRY(mapping) link;
} mapping;

static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mapping) mappings;

static void close_file(file_name *file)
{
    int error = errno;
    if (file->descriptor >= 0) close(file->descriptor);
    file->descriptor = -1;
    errno = error;
}

/* The size is sealed, so that no importer can make our accesses fault. */
static bool create_file(size_t size, file_name *file)
{
    char name[PATH_BYTES];
    file->descriptor = -1;
    if (getentropy(file->token, sizeof file->token) != 0) return false;
    snprintf(name, sizeof name, FILE_NAME, file->token[0], file->token[1]);
    file->descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file->descriptor < 0) return false;
    if (ftruncate(file->descriptor, (off_t)size) == 0 &&
        fcntl(file->descriptor, F_ADD_SEALS, FIXED_SIZE) == 0)
        return true;
    close_file(file);
    return false;
}

static void *map_file(void *address, size_t size, int sharing, const file_name *file)
{
    int flags = sharing | (address ? MAP_FIXED : 0);
    return mmap(address, size, PROT_READ | PROT_WRITE, flags, file->descriptor, 0);
}

/* Maps the file at `*address`, or anywhere if that is NULL. Takes over the file, also on failure.
 */
static mc_status add_mapping(file_name file, size_t size, void **address)
{
    mapping *added = malloc(sizeof *added);
    void *mapped = added ? map_file(*address, size, MAP_SHARED, &file) : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        mc_status status = cpu_fail_errno("map shareable memory");
        close_file(&file);
        free(added);
        return status;
    }
    *added = (mapping){.address = mapped, .size = size, .file = file};
    pthread_mutex_lock(&mappings_lock);
    LIST_INSERT_HEAD(&mappings, added, link);
    pthread_mutex_unlock(&mappings_lock);
    *address = mapped;
    return MC_OK;
}

static mapping *find_mapping(const void *address)
{
    mapping *found = LIST_FIRST(&mappings);
    while (found && found->address != address)
        found = LIST_NEXT(found, link);
    return found;
}

mc_status cpu_sharing_back(void *address, size_t size)
{
    file_name file;
    if (!create_file(size, &file)) return cpu_fail_errno("create shareable memory");
    return add_mapping(file, size, &address);
}

void cpu_sharing_forget(void *address)
{
    pthread_mutex_lock(&mappings_lock);
    mapping *found = find_mapping(address);
    if (found) {
        LIST_REMOVE(found, link);
        close_file(&found->file);
    }
    pthread_mutex_unlock(&mappings_lock);
    free(found);
}

mc_status cpu_raw_export(CPU_UNUSED mc_context *context, void *ptr, CPU_UNUSED size_t size,
                         mc_raw_handle *handle)
{
    pthread_mutex_lock(&mappings_lock);
    const mapping *found = find_mapping(ptr);
    file_name file = found ? found->file : (file_name){.descriptor = -1};
    pthread_mutex_unlock(&mappings_lock);
    if (file.descriptor < 0)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the memory at %p is not shareable", ptr);
    file.process = getpid();
    memset(handle, 0, sizeof *handle);
    memcpy(handle, &file, sizeof file);
    return MC_OK;
}

static bool has_token(const char *link, const file_name *file)
{
    char expected[PATH_BYTES], actual[PATH_BYTES] = {0};
    snprintf(expected, sizeof expected, "/memfd:" FILE_NAME " (deleted)", file->token[0],
             file->token[1]);
    return readlink(link, actual, sizeof actual - 1) > 0 && strcmp(actual, expected) == 0;
}

/* O_PATH pins whatever the numbers lead to without opening it, so it can be checked first. */
static int open_named(const file_name *file)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%" PRId32 "/fd/%" PRId32, file->process, file->descriptor);
    file_name pinned = {.descriptor = open(path, O_PATH | O_CLOEXEC)};
    if (pinned.descriptor < 0) return -1;
    snprintf(path, sizeof path, "/proc/self/fd/%" PRId32, pinned.descriptor);
    bool genuine = has_token(path, file);
    errno = ENOENT;
    int opened = genuine ? open(path, O_RDWR | O_CLOEXEC) : -1;
    close_file(&pinned);
    return opened;
}

static bool holds(const file_name *file, size_t size)
{
    struct stat status;
    int seals = fcntl(file->descriptor, F_GET_SEALS);
    return seals >= 0 && (seals & FIXED_SIZE) == FIXED_SIZE &&
           fstat(file->descriptor, &status) == 0 && size <= (size_t)status.st_size;
}

mc_status cpu_raw_import(CPU_UNUSED mc_context *context, const mc_raw_handle *handle, size_t size,
                         void **ptr)
{
    file_name file;
    memcpy(&file, handle, sizeof file);
    file.descriptor = open_named(&file);
    if (file.descriptor < 0 && (errno == ENOENT || errno == EACCES || errno == ESRCH))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the handle names no live memory in a process of this user");
    if (file.descriptor < 0) return cpu_fail_errno("open shared memory");
    if (!holds(&file, size)) {
        close_file(&file);
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the handle's memory has no %zu bytes", size);
    }
    *ptr = NULL;
    return add_mapping(file, size, ptr);
}

mc_status cpu_raw_close(CPU_UNUSED mc_context *context, void *ptr, size_t size)
{
    cpu_sharing_forget(ptr);
    munmap(ptr, size);
    return MC_OK;
}

/* Skips what was never touched, which so stays without memory in both files. */
static bool copy_contents(const mapping *from)
{
    int file = from->file.descriptor;
    off_t size = (off_t)from->size, at = 0;
    while ((at = lseek(file, at, SEEK_DATA)) >= 0 && at < size) {
        off_t end = lseek(file, at, SEEK_HOLE), to = at;
        if (end < 0) return false;
        size_t length = (size_t)((end < size ? end : size) - at);
        if (copy_file_range(file, &at, from->copy.descriptor, &to, length, 0) <= 0) return false;
    }
    return at >= 0 || errno == ENXIO;
}

/* A forked child would otherwise write into its parent's memory. The copy is made before the
 * fork, since afterwards the parent is free to change the original. */
static void copy_for_child(void)
{
    pthread_mutex_lock(&mappings_lock);
    for (mapping *each = LIST_FIRST(&mappings); each; each = LIST_NEXT(each, link))
        if (create_file(each->size, &each->copy) && !copy_contents(each)) close_file(&each->copy);
}

static void drop_copies(void)
{
    for (mapping *each = LIST_FIRST(&mappings); each; each = LIST_NEXT(each, link))
        close_file(&each->copy);
    pthread_mutex_unlock(&mappings_lock);
}

/* Where no copy could be made, a private view at least keeps the child's writes to itself. */
static void adopt_copies(void)
{
    for (mapping *each = LIST_FIRST(&mappings); each; each = LIST_NEXT(each, link)) {
        if (each->copy.descriptor >= 0)
            map_file(each->address, each->size, MAP_SHARED, &each->copy);
        else if (each->file.descriptor >= 0)
            map_file(each->address, each->size, MAP_PRIVATE, &each->file);
        close_file(&each->file);
        each->file = each->copy;
    }
    pthread_mutex_unlock(&mappings_lock);
}

CPU_AT_FORK(copy_for_child, drop_copies, adopt_copies)

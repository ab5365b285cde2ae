/* An entry is one file, named by the hash of its key: a header, the binary, then the whole key.
 * It appears by rename, so readers see all of it or none. Nothing is synced to the disk, since the
 * checksum finds what a crash has torn. */
#include "program/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/trust.h"

/* The folder may hold files of the user's too. Only names of this shape are ever removed. */
#define NAME_FORMAT "%016" PRIx64 ".mc-kernel"
#define NAME_PATTERN "????????????????.mc-kernel"

typedef struct {
    char text[sizeof NAME_PATTERN];
} file_name;

typedef struct {
    char magic[8];
    uint64_t binary_size;
    uint64_t checksum; /* of the binary; the key is compared whole */
} entry_header;

static file_name name_of(uint64_t number)
{
    file_name name;
    snprintf(name.text, sizeof name.text, NAME_FORMAT, number);
    return name;
}

static entry_header header_of(const mc_binary *binary)
{
    return (entry_header){"mckern1", binary->size, kit_hash(binary->bytes, binary->size)};
}

static bool find_folder(char path[PATH_MAX])
{
    const char *chosen = secure_getenv("MC_CACHE_DIR");
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = -1;
    if (chosen && *chosen)
        length = snprintf(path, PATH_MAX, "%s", chosen);
    else if (caches && *caches == '/')
        length = snprintf(path, PATH_MAX, "%s/mc-runtime", caches);
    else if (home && *home == '/')
        length = snprintf(path, PATH_MAX, "%s/.cache/mc-runtime", home);
    return length > 0 && length < PATH_MAX;
}

static int open_folder(bool create)
{
    char path[PATH_MAX];
    if (!find_folder(path) || !kit_reach_private_folder(path, create)) return -1;
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

kit_turn kit_cache_take_turn(const kit_buffer *key)
{
    char path[PATH_MAX];
    if (!find_folder(path) || !kit_reach_private_folder(path, true)) return KIT_NO_TURN;
    return kit_turn_take(path, kit_hash(key->bytes, key->size));
}

static bool read_exactly(int file, void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(read(file, bytes, size)) == (ssize_t)size;
}

static bool read_entry(int file, const kit_buffer *key, mc_binary *binary)
{
    struct stat status;
    entry_header stored;
    if (fstat(file, &status) != 0 || !kit_is_private(&status) || !S_ISREG(status.st_mode) ||
        !read_exactly(file, &stored, sizeof stored) || stored.binary_size > KIT_CACHE_MAX_BYTES ||
        (uint64_t)status.st_size != sizeof stored + stored.binary_size + key->size)
        return false;

    char *bytes = malloc(stored.binary_size + key->size);
    if (bytes && read_exactly(file, bytes, stored.binary_size + key->size)) {
        *binary = (mc_binary){bytes, stored.binary_size};
        entry_header expected = header_of(binary);
        if (memcmp(&stored, &expected, sizeof stored) == 0 &&
            memcmp(bytes + binary->size, key->bytes, key->size) == 0)
            return true;
    }
    free(bytes);
    return false;
}

bool kit_cache_load(const kit_buffer *key, mc_binary *binary)
{
    int folder = open_folder(false);
    if (folder < 0) return false;
    file_name name = name_of(kit_hash(key->bytes, key->size));
    int file = openat(folder, name.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0) return false;
    bool loaded = read_entry(file, key, binary);
    if (loaded)
        futimens(file, NULL); /* marks it as used */
    else
        kit_log(MC_LOG_INFO, "the cached kernel %s is damaged or not trusted", name.text);
    close(file);
    return loaded;
}

/* A short write to a file means that it is full, so nothing is tried again. */
static bool write_exactly(int file, const void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(write(file, bytes, size)) == (ssize_t)size;
}

/* The draft has a random name of the usual shape, so one that a crash leaves is evicted in time. */
static bool write_entry(int folder, const kit_buffer *key, const mc_binary *binary)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number) return false;
    file_name draft = name_of(number);
    int file =
        openat(folder, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return false;
    entry_header header = header_of(binary);
    bool written = write_exactly(file, &header, sizeof header) &&
                   write_exactly(file, binary->bytes, binary->size) &&
                   write_exactly(file, key->bytes, key->size);
    file_name name = name_of(kit_hash(key->bytes, key->size));
    if (close(file) == 0 && written && renameat(folder, draft.text, folder, name.text) == 0)
        return true;
    unlinkat(folder, draft.text, 0);
    return false;
}

typedef struct {
    file_name name;
    struct timespec used;
    uint64_t size;
} listed_entry;

static int latest_first(const void *first, const void *second)
{
    const struct timespec *left = &((const listed_entry *)first)->used;
    const struct timespec *right = &((const listed_entry *)second)->used;
    if (left->tv_sec != right->tv_sec) return left->tv_sec > right->tv_sec ? -1 : 1;
    return (left->tv_nsec < right->tv_nsec) - (left->tv_nsec > right->tv_nsec);
}

static void list_entries(DIR *folder, kit_buffer *list)
{
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat status;
        if (fnmatch(NAME_PATTERN, file->d_name, 0) != 0 ||
            strlen(file->d_name) != strlen(NAME_PATTERN) ||
            fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        listed_entry entry = {.used = status.st_mtim, .size = (uint64_t)status.st_size};
        memcpy(entry.name.text, file->d_name, sizeof entry.name.text);
        kit_append(list, &entry, sizeof entry);
    }
}

static void evict(DIR *folder)
{
    kit_buffer list = {0};
    list_entries(folder, &list);
    listed_entry *entries = (listed_entry *)list.bytes;
    if (!entries) return;
    size_t count = list.size / sizeof *entries;
    qsort(entries, count, sizeof *entries, latest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += entries[i].size;
        if (bytes > KIT_CACHE_MAX_BYTES || i >= KIT_CACHE_MAX_FILES)
            unlinkat(dirfd(folder), entries[i].name.text, 0);
    }
    free(entries);
}

/* A huge entry would evict the rest, and a write past the limit on files ends the process. */
static bool may_store(uint64_t size)
{
    struct rlimit limit;
    return size <= KIT_CACHE_MAX_BYTES / 2 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           size <= limit.rlim_cur;
}

void kit_cache_store(const kit_buffer *key, const mc_binary *binary)
{
    if (!may_store(sizeof(entry_header) + binary->size + key->size)) return;
    int folder = open_folder(true);
    if (folder < 0) return;
    if (!write_entry(folder, key, binary))
        kit_log(MC_LOG_INFO, "the kernel cache is full or read-only");
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    evict(listing);
    closedir(listing);
}

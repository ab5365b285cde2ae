/* dlopen maps a library without checking its length, and dies of SIGBUS on a truncated one. On a
 * pipe it waits for ever. So the file is looked at first. */
#include "library.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"

static bool within(uint64_t offset, uint64_t length, uint64_t file_size)
{
    return offset <= file_size && length <= file_size - offset;
}

static bool read_at(int file, void *to, size_t size, uint64_t offset)
{
    return pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static bool is_whole(int file, const Elf64_Ehdr *header, uint64_t file_size)
{
    enum { BATCH = 16 };
    Elf64_Phdr segments[BATCH];
    for (size_t first = 0; first < header->e_phnum; first += BATCH) {
        size_t count = header->e_phnum - first < BATCH ? header->e_phnum - first : BATCH;
        uint64_t offset = header->e_phoff + first * sizeof *segments;
        if (!read_at(file, segments, count * sizeof *segments, offset)) return false;
        for (size_t i = 0; i < count; i++)
            if (!within(segments[i].p_offset, segments[i].p_filesz, file_size)) return false;
    }
    return within(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize, file_size);
}

static mc_status check_contents(int file)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return fail(MC_ERROR_UNSUPPORTED, "it is not a regular file");

    Elf64_Ehdr header = {0};
    bool has_header = read_at(file, &header, sizeof header, 0);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return fail(MC_ERROR_UNSUPPORTED, "it is not a shared library");
    if (has_header && header.e_ident[EI_CLASS] != ELFCLASS64)
        return fail(MC_ERROR_UNSUPPORTED, "it is not a 64-bit library");
    if (!has_header || !is_whole(file, &header, (uint64_t)facts.st_size))
        return fail(MC_ERROR_UNSUPPORTED, "it is truncated, at %lld bytes",
                    (long long)facts.st_size);
    return MC_OK;
}

mc_status library_open(const char *path, void **library)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return fail(MC_ERROR_UNSUPPORTED, "it cannot be read: %s", strerror(errno));
    mc_status status = check_contents(file);
    close(file);
    TRY(status);

    errno = 0;
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*library) return MC_OK;
    if (errno == ENOMEM) return fail_host_memory();
    return fail(MC_ERROR_UNSUPPORTED, "it cannot be loaded: %s", dlerror());
}

/* dladdr names only exported functions, and a program exports none. So names come from the file's
 * own symbol table, where it has one. */
#include "frames.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *bytes;
    size_t size;
} image;

static image map_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return (image){0};
    struct stat facts;
    size_t size = fstat(file, &facts) == 0 ? (size_t)facts.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? (image){0} : (image){bytes, size};
}

/* NULL unless the part lies in the file, which may have been replaced since it was loaded. */
static const void *part(image file, uint64_t offset, uint64_t size)
{
    return file.bytes && offset <= file.size && size <= file.size - offset ? file.bytes + offset
                                                                           : NULL;
}

static const char *search(image file, const Elf64_Shdr *table, const Elf64_Shdr *names,
                          uintptr_t offset)
{
    const Elf64_Sym *symbols = part(file, table->sh_offset, table->sh_size);
    const char *text = part(file, names->sh_offset, names->sh_size);
    if (!symbols || !text || !names->sh_size || text[names->sh_size - 1]) return NULL;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            offset - symbols[i].st_value < symbols[i].st_size &&
            symbols[i].st_name < names->sh_size)
            return text + symbols[i].st_name;
    return NULL;
}

static const char *function_at(image file, uintptr_t offset)
{
    const Elf64_Ehdr *header = part(file, 0, sizeof *header);
    const Elf64_Shdr *sections =
        header ? part(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < header->e_shnum)
            return search(file, &sections[i], &sections[sections[i].sh_link], offset);
    return NULL;
}

/* Gives whether the frame is main's. */
static bool print_frame(const char *return_address)
{
    const char *address = return_address - 1; /* within the call, and so on its line */
    Dl_info exported;
    struct link_map *library;
    if (!dladdr1(address, &exported, (void **)&library, RTLD_DL_LINKMAP)) {
        fprintf(stderr, "    %p, in code that is no longer loaded\n", (const void *)address);
        return false;
    }
    uintptr_t offset = (uintptr_t)address - library->l_addr;
    image file = map_file(*library->l_name ? library->l_name : "/proc/self/exe");
    const char *name = function_at(file, offset);
    if (!name) name = exported.dli_sname ? exported.dli_sname : "?";
    fprintf(stderr, "    %s (%s+0x%zx)\n", name, exported.dli_fname, (size_t)offset);
    bool is_main = strcmp(name, "main") == 0;
    if (file.bytes) munmap((void *)file.bytes, file.size);
    return is_main;
}

static bool is_in_loader(const void *address)
{
    static const char landmark = 0;
    Dl_info own, other;
    return dladdr(&landmark, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

/* A sanitizer's wrapper of backtrace comes before the loader's frames. */
void frames_print(void *const *frames, int depth)
{
    int next = 0;
    while (next < depth && !is_in_loader(frames[next]))
        next++;
    while (next < depth && is_in_loader(frames[next]))
        next++;
    while (next < depth && !print_frame(frames[next]))
        next++;
}

#include "files.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

void read_and_close(FILE *file, char **text)
{
    size_t capacity = 0;
    free(*text);
    *text = NULL;
    insist(fseek(file, 0, SEEK_SET) == 0, "rewind", "a file");
    bool is_empty = getdelim(text, &capacity, '\0', file) < 0;
    insist(*text && !ferror(file), "read", "a file");
    if (is_empty) **text = '\0';
    fclose(file);
}

const char *file_text(const char *path)
{
    static char *text;
    FILE *file = fopen(path, "re");
    insist(file, "open", path);
    read_and_close(file, &text);
    return text;
}

void write_file(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "we");
    insist(file, "create", path);
    bool written = fputs(text, file) >= 0;
    insist(fclose(file) == 0 && written && chmod(path, 0700) == 0, "write", path);
}

size_t count_entries(const char *folder)
{
    size_t count = 0;
    DIR *entries = opendir(folder);
    insist(entries, "list", folder);
    for (const struct dirent *entry; (entry = readdir(entries));)
        count += entry->d_name[0] != '.';
    closedir(entries);
    return count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

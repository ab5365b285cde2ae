/* compile_recorded ARCHITECTURE FOLDER: takes each program that the NVRTC double recorded in FOLDER
 * through the adapter's own code and the NVRTC that MC_NVRTC names. A program that has passed
 * leaves a stamp. */
#include <dirent.h>
#include <elf.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvrtc_library.h"

enum { MAX_OPTIONS = 256 };

typedef enum { PASSED, FAILED, ORPHANED, OUTCOME_COUNT } outcome;

static char *read_text(const char *stem, const char *ending)
{
    char path[PATH_MAX];
    char *text = NULL;
    size_t capacity = 0;
    snprintf(path, sizeof path, "%s%s", stem, ending);
    FILE *file = fopen(path, "re");
    if (!file) err(1, "%s", path);
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = strdup("");
    }
    fclose(file);
    return text;
}

/* The record starts with the adapter's own options, which nvrtc_compile adds again. */
static size_t split_options(char *lines, const char **options)
{
    enum { ADAPTERS_OWN = 2 };
    size_t seen = 0;
    size_t count = 0;
    for (char *line; (line = strsep(&lines, "\n")) && *line && count < MAX_OPTIONS;)
        if (seen++ >= ADAPTERS_OWN) options[count++] = line;
    return count;
}

/* Tests of -I remove their headers when they end. */
static bool lost_its_headers(const mc_unit *unit)
{
    for (size_t i = 0; i < unit->option_count; i++) {
        const char *option = unit->options[i];
        if (strncmp(option, "-I", 2) != 0) continue;
        const char *folder =
            option[2] || i + 1 == unit->option_count ? option + 2 : unit->options[i + 1];
        if (access(folder, F_OK) != 0) return true;
    }
    return false;
}

static outcome compile(const nvrtc_library *nvrtc, const char *stem)
{
    const char *options[MAX_OPTIONS];
    char *source = read_text(stem, ".cu");
    char *lines = read_text(stem, ".options");
    mc_unit unit = {.source = source, .options = options};
    unit.option_count = split_options(lines, options);

    mc_binary binary = {0};
    outcome result = PASSED;
    if (nvrtc_compile(nvrtc, &unit, &binary) != MC_OK)
        result = lost_its_headers(&unit) ? ORPHANED : FAILED;
    else if (binary.size < SELFMAG || memcmp(binary.bytes, ELFMAG, SELFMAG) != 0)
        errx(1, "%s.cu did not give a cubin", stem);
    if (result == FAILED) printf("%s.cu:\n%s\n", stem, kit_cause());
    free(binary.bytes);
    free(lines);
    free(source);
    return result;
}

static outcome compile_once(const nvrtc_library *nvrtc, const char *stem)
{
    char stamp[PATH_MAX];
    snprintf(stamp, sizeof stamp, "%s.sm_%d-by-%d.%d", stem, nvrtc->target, nvrtc->major_version,
             nvrtc->minor_version);
    if (access(stamp, F_OK) == 0) return PASSED;
    outcome result = compile(nvrtc, stem);
    FILE *file = result == PASSED ? fopen(stamp, "we") : NULL;
    if (file) fclose(file);
    return result;
}

int main(int argc, char **argv)
{
    if (argc != 3 || !getenv("MC_NVRTC"))
        errx(2, "usage: MC_NVRTC=LIBRARY compile_recorded ARCHITECTURE FOLDER");
    nvrtc_library nvrtc;
    if (nvrtc_open(INT_MAX, (int)strtol(argv[1], NULL, 10), &nvrtc) != MC_OK)
        errx(1, "%s", kit_cause());
    DIR *folder = chdir(argv[2]) == 0 ? opendir(".") : NULL;
    if (!folder) err(1, "%s: run the tests on the doubles first", argv[2]);

    size_t counts[OUTCOME_COUNT] = {0};
    for (struct dirent *entry; (entry = readdir(folder));) {
        char *ending = strrchr(entry->d_name, '.');
        if (!ending || strcmp(ending, ".cu") != 0) continue;
        char stem[NAME_MAX + 1];
        snprintf(stem, sizeof stem, "%.*s", (int)(ending - entry->d_name), entry->d_name);
        counts[compile_once(&nvrtc, stem)]++;
    }
    closedir(folder);

    printf("NVRTC %d.%d for sm_%d: %zu programs built, %zu failed, %zu had lost their headers\n",
           nvrtc.major_version, nvrtc.minor_version, nvrtc.target, counts[PASSED], counts[FAILED],
           counts[ORPHANED]);
    if (counts[FAILED]) printf("Delete from %s any source that has since been fixed.\n", argv[2]);
    return counts[FAILED] || !counts[PASSED];
}

#include "machine.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "numbers.h"

/* Tests compile this file with a made-up tree in place of /proc and /sys. */
#ifndef CPU_MACHINE_ROOT
#define CPU_MACHINE_ROOT ""
#endif

#define UNKNOWN UINT64_MAX
#define TEXT_BYTES 8192

/* A file that cannot be read is empty. */
static void read_text(const char *folder, const char *name, char text[TEXT_BYTES])
{
    char path[PATH_MAX];
    text[0] = '\0';
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) return;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    ssize_t length = read(file, text, TEXT_BYTES - 1);
    if (length > 0) text[length] = '\0';
    close(file);
}

/* The number after the first `label` in a file. "max" and -1 are UNKNOWN too. */
static uint64_t read_number(const char *folder, const char *name, const char *label)
{
    char text[TEXT_BYTES], *end;
    read_text(folder, name, text);
    const char *found = strstr(text, label);
    if (!found) return UNKNOWN;
    found += strlen(label);
    uint64_t number = strtoull(found, &end, 10);
    return end == found ? UNKNOWN : number;
}

/* A controller's files have one set of names in version 1 of control groups, another in 2. */
typedef uint64_t group_reader(const char *folder, bool version_1);

static bool lists(char *controllers, const char *controller)
{
    for (const char *word; (word = strsep(&controllers, ","));)
        if (strcmp(word, controller) == 0) return true;
    return false;
}

/* Lines are "number:controllers:path". Version 2 has one line, with no controllers, which counts
 * only if no other line claims the controller. */
static const char *find_group(char *lines, const char *controller, bool *version_1)
{
    const char *unified = "";
    *version_1 = false;
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line) continue;
        if (!*controllers) unified = line;
        *version_1 = lists(controllers, controller);
        if (*version_1) return line;
    }
    return unified;
}

/* Every group up to the root limits the process. In a container the deeper ones may be hidden. */
static uint64_t tightest(const char *controller, group_reader *read_group)
{
    char lines[TEXT_BYTES], folder[PATH_MAX];
    bool version_1;
    read_text(CPU_MACHINE_ROOT "/proc/self", "cgroup", lines);
    const char *group = find_group(lines, controller, &version_1);
    int root_length = snprintf(folder, sizeof folder, CPU_MACHINE_ROOT "/sys/fs/cgroup/%s",
                               version_1 ? controller : ".");
    char *below_root = folder + root_length;
    snprintf(below_root, sizeof folder - (size_t)root_length, "%s",
             group[0] && group[1] ? group : "");

    uint64_t result = read_group(folder, version_1);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        result = kit_smaller(result, read_group(folder, version_1));
    }
    return result;
}

static uint64_t memory_limit(const char *folder, bool version_1)
{
    return read_number(folder, version_1 ? "memory.limit_in_bytes" : "memory.max", "");
}

static uint64_t memory_left(const char *folder, bool version_1)
{
    uint64_t limit = memory_limit(folder, version_1);
    if (limit == UNKNOWN) return UNKNOWN;
    uint64_t used = read_number(folder, version_1 ? "memory.usage_in_bytes" : "memory.current", "");
    if (used == UNKNOWN) return limit;
    uint64_t cached = read_number(folder, "memory.stat",
                                  version_1 ? "\ntotal_inactive_file " : "\ninactive_file ");
    if (cached != UNKNOWN) used -= kit_smaller(cached, used);
    return limit - kit_smaller(used, limit);
}

static uint64_t cpu_limit(const char *folder, bool version_1)
{
    uint64_t quota = read_number(folder, version_1 ? "cpu.cfs_quota_us" : "cpu.max", "");
    if (quota == UNKNOWN || quota == 0) return UNKNOWN;
    uint64_t period = version_1 ? read_number(folder, "cpu.cfs_period_us", "")
                                : read_number(folder, "cpu.max", " ");
    return period == UNKNOWN || period == 0 ? UNKNOWN : (quota - 1) / period + 1;
}

uint64_t cpu_machine_installed_bytes(void)
{
    struct sysinfo system;
    return sysinfo(&system) == 0 ? system.totalram * system.mem_unit : UNKNOWN;
}

uint64_t cpu_machine_total_bytes(void)
{
    return kit_smaller(cpu_machine_installed_bytes(), tightest("memory", memory_limit));
}

uint64_t cpu_machine_free_bytes(void)
{
    uint64_t kibibytes = read_number(CPU_MACHINE_ROOT "/proc", "meminfo", "MemAvailable:");
    uint64_t available = kibibytes == UNKNOWN ? UNKNOWN : kibibytes << 10;
    return kit_smaller(available, tightest("memory", memory_left));
}

uint64_t cpu_machine_quota(void)
{
    return tightest("cpu", cpu_limit);
}

/* Not from /proc/cpuinfo, which takes milliseconds to read on a large machine. */
void cpu_machine_name(char *name, size_t capacity)
{
#ifdef __x86_64__
    unsigned words[13] = {0};
    for (unsigned part = 0, *word = words; part < 3; part++, word += 4)
        __cpuid(0x80000002 + part, word[0], word[1], word[2], word[3]);
    const char *brand = (const char *)words;
    brand += strspn(brand, " ");
    int length = (int)strlen(brand);
    while (length > 0 && brand[length - 1] == ' ')
        length--;
    snprintf(name, capacity, "%.*s", length, brand);
#else
    snprintf(name, capacity, "64-bit Arm CPU");
#endif
}

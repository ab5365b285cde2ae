#include "threads.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "machine.h"

#define BLANKS " \t\r\n"

static const char *setting(const char *name)
{
    const char *text = getenv(name);
    return text && text[strspn(text, BLANKS)] ? text : NULL;
}

/* 0 unless the text is a count, followed by nothing or by `separator`. */
static uint32_t parse_count(const char *text, char separator)
{
    if (!text) return 0;
    char *end;
    long count = strtol(text, &end, 10);
    end += strspn(end, BLANKS);
    bool whole = !*end || *end == separator;
    return whole && count >= 1 && count <= CPU_MAX_THREADS ? (uint32_t)count : 0;
}

static void add_mask_of(pid_t thread, cpu_allowance *cpus)
{
    cpu_allowance other;
    if (sched_getaffinity(thread, sizeof other.mask, other.mask) == 0)
        CPU_OR_S(sizeof other.mask, cpus->mask, cpus->mask, other.mask);
}

static void add_places_of(void *runtime, cpu_allowance *cpus)
{
    int (*count_places)(void) = (int (*)(void))dlsym(runtime, "omp_get_num_places");
    int (*count_cpus)(int) = (int (*)(int))dlsym(runtime, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = (void (*)(int, int *))dlsym(runtime, "omp_get_place_proc_ids");
    if (!count_places || !count_cpus || !list_cpus) return;
    for (int place = 0; place < count_places(); place++) {
        int numbers[CPU_SETSIZE], count = count_cpus(place);
        if (count > CPU_SETSIZE) continue;
        list_cpus(place, numbers);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)numbers[i], sizeof cpus->mask, cpus->mask);
    }
}

/* An OpenMP runtime that binds threads pins the main one before main() runs. Its places still
 * tell which CPUs the process was given. */
static void add_openmp_places(cpu_allowance *cpus)
{
    if (!setting("OMP_PROC_BIND") && !setting("OMP_PLACES") && !setting("GOMP_CPU_AFFINITY"))
        return;
    add_places_of(RTLD_DEFAULT, cpus);
    void *private_runtime = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!private_runtime) return;
    add_places_of(private_runtime, cpus);
    dlclose(private_runtime);
}

/* The calling thread may be pinned for reasons of its own, so the main thread's mask counts too. */
static void read_masks(cpu_allowance *cpus)
{
    *cpus = (cpu_allowance){0};
    add_mask_of(0, cpus);
    add_mask_of(getpid(), cpus);
    add_openmp_places(cpus);
    int count = CPU_COUNT_S(sizeof cpus->mask, cpus->mask);
    cpus->count = (uint32_t)MIN(MAX(count, 1), CPU_MAX_THREADS);
}

static uint32_t within_quota(uint32_t count)
{
    uint64_t quota = count > 1 ? cpu_machine_quota() : 1;
    return quota < count ? (uint32_t)quota : count;
}

void cpu_threads_allowance(cpu_allowance *cpus)
{
    read_masks(cpus);
    cpus->count = within_quota(cpus->count);
}

static uint32_t cpus_at_start;
static _Atomic uint32_t chosen; /* set once; orders nothing */

mc_status cpu_threads_choose(uint32_t *most)
{
    const char *asked = setting("MC_CPU_THREADS");
    *most = asked ? parse_count(asked, '\0') : parse_count(setting("OMP_NUM_THREADS"), ',');
    chosen = *most;
    if (*most) return MC_OK;
    if (asked)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "MC_CPU_THREADS is \"%s\", but must be a whole number from 1 to %d", asked,
                        CPU_MAX_THREADS);
    cpu_allowance cpus;
    read_masks(&cpus);
    *most = cpus_at_start = cpus.count;
    return MC_OK;
}

uint32_t cpu_threads_count(void)
{
    uint32_t unknown = 0;
    if (!chosen) atomic_compare_exchange_strong(&chosen, &unknown, within_quota(cpus_at_start));
    return chosen;
}

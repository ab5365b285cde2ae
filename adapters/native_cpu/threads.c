#include "threads.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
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

static void add_mask_of(pid_t thread, cpu_threads *threads)
{
    cpu_threads other;
    if (sched_getaffinity(thread, sizeof other.cpus, other.cpus) == 0)
        CPU_OR_S(sizeof other.cpus, threads->cpus, threads->cpus, other.cpus);
}

static void add_places_of(void *runtime, cpu_threads *threads)
{
    int (*count_places)(void) = (int (*)(void))dlsym(runtime, "omp_get_num_places");
    int (*count_cpus)(int) = (int (*)(int))dlsym(runtime, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = (void (*)(int, int *))dlsym(runtime, "omp_get_place_proc_ids");
    if (!count_places || !count_cpus || !list_cpus) return;
    for (int place = 0; place < count_places(); place++) {
        int cpus[CPU_SETSIZE], count = count_cpus(place);
        if (count > CPU_SETSIZE) continue;
        list_cpus(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)cpus[i], sizeof threads->cpus, threads->cpus);
    }
}

/* An OpenMP runtime that binds threads pins the main one before main() runs. Its places still
 * tell which CPUs the process was given. */
static void add_openmp_places(cpu_threads *threads)
{
    if (!setting("OMP_PROC_BIND") && !setting("OMP_PLACES") && !setting("GOMP_CPU_AFFINITY"))
        return;
    add_places_of(RTLD_DEFAULT, threads);
    void *private_runtime = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!private_runtime) return;
    add_places_of(private_runtime, threads);
    dlclose(private_runtime);
}

/* The calling thread may be pinned for reasons of its own, so the main thread's mask counts too. */
static uint32_t find_cpus(cpu_threads *threads)
{
    memset(threads->cpus, 0, sizeof threads->cpus);
    add_mask_of(0, threads);
    add_mask_of(getpid(), threads);
    add_openmp_places(threads);
    uint64_t count = (uint64_t)CPU_COUNT_S(sizeof threads->cpus, threads->cpus);
    if (count <= 1) return 1;
    uint64_t quota = cpu_machine_quota();
    if (quota < count) count = quota;
    return count < CPU_MAX_THREADS ? (uint32_t)count : CPU_MAX_THREADS;
}

mc_status cpu_threads_choose(cpu_threads *threads)
{
    const char *asked = setting("MC_CPU_THREADS");
    threads->count =
        asked ? parse_count(asked, '\0') : parse_count(setting("OMP_NUM_THREADS"), ',');
    if (asked && !threads->count)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "MC_CPU_THREADS is \"%s\", but must be a whole number from 1 to %d", asked,
                        CPU_MAX_THREADS);
    uint32_t cpus = find_cpus(threads);
    if (!threads->count) threads->count = cpus;
    threads->oversubscribed = threads->count > cpus;
    return MC_OK;
}

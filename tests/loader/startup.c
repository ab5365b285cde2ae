/* Times a process's first calls with MC_ADAPTERS=native_cpu beside a bare dlopen of that adapter.
 * Every sample is a fresh process, and the kinds take turns. */
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <mc/mc.h>

enum { SAMPLES = 201 };
enum { DLOPEN, DEVICE, THREADED, BLOCK, KIND_COUNT };

static char *const kinds[KIND_COUNT] = {
    "dlopen", "mc_device_default", "the same beside another thread", "a queue and a block too"};

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static bool start_up(int kind)
{
    mc_device *device;
    mc_queue *queue;
    void *block;
    if (kind == DLOPEN) return dlopen(ADAPTER, RTLD_NOW) != NULL;
    if (mc_device_default(&device) != MC_OK) return false;
    return kind != BLOCK ||
           (mc_queue_create(device, &queue) == MC_OK && mc_alloc(queue, 1, &block) == MC_OK);
}

/* Writes the time to stdout, as a double. */
static bool take_sample(const char *name)
{
    int kind = DLOPEN;
    pthread_t thread;
    while (kind < BLOCK && strcmp(name, kinds[kind]) != 0)
        kind++;
    if (kind == THREADED && pthread_create(&thread, NULL, idle, NULL) != 0) return false;
    microseconds();
    double start = microseconds();
    bool worked = start_up(kind);
    double time = microseconds() - start;
    return worked && fwrite(&time, sizeof time, 1, stdout) == 1;
}

static bool sample_in_child(char *kind, const int channel[2], double *time)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
    char *arguments[] = {"bench_startup", kind, NULL};
    pid_t child;
    int status = posix_spawn(&child, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0 && waitpid(child, &status, 0) == child && status == 0 &&
           read(channel[0], time, sizeof *time) == sizeof *time;
}

static int compare(const void *first, const void *second)
{
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

static double median(double *times)
{
    qsort(times, SAMPLES, sizeof *times, compare);
    return times[SAMPLES / 2];
}

int main(int argc, char **argv)
{
    if (argc > 1) return !take_sample(argv[1]);

    static double times[KIND_COUNT][SAMPLES];
    int channel[2];
    bool worked = pipe(channel) == 0 && setenv("MC_ADAPTERS", "native_cpu", 1) == 0;
    for (int i = 0; worked && i < SAMPLES; i++)
        for (int kind = 0; worked && kind < KIND_COUNT; kind++)
            worked = sample_in_child(kinds[kind], channel, &times[kind][i]);
    if (!worked) {
        fputs("A sample failed. mc-info tells whether the native CPU is usable.\n", stderr);
        return 1;
    }
    printf("Microseconds, the median of %d processes\n", SAMPLES);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        printf("%-32s %6.0f %6.2fx\n", kinds[kind], median(times[kind]),
               median(times[kind]) / median(times[DLOPEN]));
    return 0;
}

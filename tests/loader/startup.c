/* Times the first mc_device_default with MC_ADAPTERS=native_cpu beside a bare dlopen of that
 * adapter. Every sample is a fresh process, and the two kinds take turns. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <mc/mc.h>

enum { SAMPLES = 501 };

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Writes the time to stdout, as a double. */
static bool take_sample(const char *kind)
{
    mc_device *device;
    bool bare = strcmp(kind, "dlopen") == 0;
    microseconds();
    double start = microseconds();
    bool worked = bare ? dlopen(ADAPTER, RTLD_NOW) != NULL : mc_device_default(&device) == MC_OK;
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

    static double bare[SAMPLES], whole[SAMPLES];
    int channel[2];
    bool worked = pipe(channel) == 0 && setenv("MC_ADAPTERS", "native_cpu", 1) == 0;
    for (int i = 0; worked && i < SAMPLES; i++)
        worked = sample_in_child("dlopen", channel, &bare[i]) &&
                 sample_in_child("first_call", channel, &whole[i]);
    if (!worked) {
        fputs("A sample failed. mc-info tells whether the native CPU is usable.\n", stderr);
        return 1;
    }
    printf("median of %d processes: dlopen %.0f us, first mc_device_default %.0f us, ratio %.2f\n",
           SAMPLES, median(bare), median(whole), median(whole) / median(bare));
    return 0;
}

/* The sanitizers of gcc 12 and clang 14 do not take their allocator's locks for a fork. If another
 * thread is in malloc just then, the child hangs in its own. So under a sanitizer, a test's fork
 * first lets the other threads come to rest.
 *
 * This handler is registered first, and so runs last, when the library's hold all their locks. A
 * thread that calls the library then soon sleeps on one. One that goes on computing is in a kernel,
 * and not in malloc. Patience is counted in the others' processor time, so load does not matter. */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_SECONDS 0.1

static bool is_awake(int tasks, const char *task)
{
    char path[300], line[128] = "";
    snprintf(path, sizeof path, "%s/stat", task);
    int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const char *name_end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(file);
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

/* Counts the caller too. */
static int count_awake(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) return 0;
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.' && is_awake(dirfd(tasks), task->d_name);
    closedir(tasks);
    return count;
}

static double seconds_of_others(void)
{
    struct timespec all, own;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    return (double)(all.tv_sec - own.tv_sec) + (double)(all.tv_nsec - own.tv_nsec) * 1e-9;
}

/* It looks twice, since a thread that it has passed may be woken by one that then falls asleep. */
static void let_others_rest(void)
{
    double start = seconds_of_others();
    for (int calm_looks = 0; calm_looks < 2 && seconds_of_others() - start < PATIENCE_SECONDS;) {
        calm_looks = count_awake() <= 1 ? calm_looks + 1 : 0;
        if (!calm_looks) usleep(200);
    }
}

__attribute__((constructor)) static void calm_every_fork(void)
{
    pthread_atfork(let_others_rest, NULL, NULL);
}

/* The whole API from many threads at once, while threads come and go, the process forks, and at
 * last it exits with threads still at work. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "errands.h"

enum { REGULARS = 4, VISITS = 12, ERRANDS = 12, FORKS = 12 };

__attribute__((weak)) void __lsan_disable(void);

static atomic_bool stopping;

static void *visit(void *seed)
{
    errands_run((uintptr_t)seed, ERRANDS);
    return NULL;
}

static void *stay(void *first_seed)
{
    for (uintptr_t seed = (uintptr_t)first_seed; !stopping; seed += REGULARS)
        errands_run(seed, ERRANDS);
    return NULL;
}

/* The process may end while this thread is in a kernel, on a fibre's stack. LeakSanitizer then
 * does not search the thread's own stack, and would take the errand's objects for leaks. */
static void *stay_past_exit(void *first_seed)
{
    if (__lsan_disable) __lsan_disable();
    return stay(first_seed);
}

static void *host_visits(void *unused)
{
    for (uintptr_t seed = 1000000; seed < 1000000 + VISITS; seed++)
        pthread_join(start_thread(visit, (void *)seed), NULL);
    return unused;
}

/* ThreadSanitizer checks nothing in the child, and ends it if a kernel starts a thread. */
static void fork_a_child(uint64_t seed)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        if (!UNDER_THREAD_SANITIZER) errands_run(seed, 3 * (size_t)ERRANDS);
        _exit(0);
    }
    expect_success(child);
}

/* Next, exit runs the libraries' destructors. A dlopen after those runs their constructors again,
 * which a sanitizer's library does not survive. */
static void run_during_exit(void)
{
    errands_run(2000000, 3 * (size_t)ERRANDS);
    errands_load_no_more();
}

int main(void)
{
    pthread_t regulars[REGULARS];
    BENCH_CHECK(atexit(run_during_exit) == 0); /* before any of the library's, and so after them */
    errands_start();
    for (uintptr_t i = 0; i < REGULARS; i++)
        regulars[i] = start_thread(stay, (void *)i);
    pthread_t host = start_thread(host_visits, NULL);
    for (uint64_t i = 0; i < FORKS; i++) {
        errands_run(3000000 + i, ERRANDS);
        fork_a_child(4000000 + i);
    }
    pthread_join(host, NULL);
    stopping = true;
    for (size_t i = 0; i < REGULARS; i++)
        pthread_join(regulars[i], NULL);
    errands_stop();

    errands_start();
    stopping = false;
    for (uintptr_t i = 0; i < REGULARS; i++)
        pthread_detach(start_thread(stay_past_exit, (void *)i));
    errands_run(5000000, ERRANDS);
    return 0;
}

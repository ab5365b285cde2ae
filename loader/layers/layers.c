#include "layers.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "blocks.h"
#include "error.h"
#include "leaks.h"
#include "trace.h"
#include "trace_file.h"

_Atomic uintptr_t layers_gate = UINTPTR_MAX;
unsigned layers_on;
unsigned layers_generation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void layers_lock(void)
{
    pthread_mutex_lock(&lock);
}

void layers_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

mc_status layers_start(unsigned layers)
{
    if (layers & LAYER_TRACE) TRY(trace_start());
    if (layers & LAYER_LEAKS) leaks_start();
    layers_on = layers;
    if (!layers) atomic_store_explicit(&layers_gate, 0, memory_order_relaxed);
    return MC_OK;
}

static void begin_child(void)
{
    layers_generation++;
    blocks_forget_other_threads();
    trace_file_begin_process();
    if (layers_on & LAYER_TRACE) trace_forget_parent();
    layers_unlock();
}

/* Fork runs the earliest handler last, so registering at load time keeps the lock innermost. */
__attribute__((constructor)) static void begin_process(void)
{
    trace_file_begin_process();
    pthread_atfork(layers_lock, layers_unlock, begin_child);
}

/* The wait is bounded because a signal handler may call exit on the thread that has the lock. */
static void finish(int exit_status, void *unused)
{
    (void)exit_status, (void)unused;
    enum { PATIENCE_SECONDS = 10 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_mutex_timedlock(&lock, &deadline) != 0) return;
    if (layers_on & LAYER_TRACE) trace_stop_buffering();
    if (layers_on & LAYER_LEAKS) leaks_count();
    layers_unlock();
    if (layers_on & LAYER_LEAKS) leaks_print();
}

/* Libraries' destructors run from the last exit handler. One that is registered meanwhile runs
 * after them all, and so also after those of libraries that opened the loader themselves. */
__attribute__((destructor)) static void finish_last(void)
{
    if (layers_on && on_exit(finish, NULL) != 0) finish(0, NULL);
}

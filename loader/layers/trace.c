/* A line goes to the file at once, so that a crash or a kill loses nothing. Only while lines come
 * faster than a program can afford that are they gathered, and then at most a buffer is at stake.
 */
#include "trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "layers.h"
#include "trace_file.h"

enum { BUFFER_BYTES = 8192, LONGEST_LINE = 128, DIRECT_LINES_PER_SECOND = 10000 };
enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static char buffer[BUFFER_BYTES];
static size_t buffered;
static bool exiting;

static time_t current_second;
static char time_of_day[sizeof "23:59:59"]; /* of that second */
static size_t lines_this_second;

/* 0 until it is needed. Saves a system call in each line. */
static _Thread_local int thread_id __attribute__((tls_model("initial-exec")));

/* Read once, since localtime takes a lock that a forked child may find taken. */
static long seconds_east;

mc_status trace_start(void)
{
    time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local)) seconds_east = local.tm_gmtoff;
    return trace_file_open();
}

static void flush(void)
{
    if (buffered) trace_file_write(buffer, buffered);
    buffered = 0;
}

static void begin_second(time_t now)
{
    unsigned second = (unsigned)((now + seconds_east) % DAY);
    snprintf(time_of_day, sizeof time_of_day, "%02u:%02u:%02u", second % DAY / HOUR,
             second % HOUR / MINUTE, second % MINUTE);
    current_second = now;
    lines_this_second = 0;
}

void trace_event(const char *action, const void *pointer, size_t size, const mc_queue *queue)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != current_second) begin_second(now.tv_sec);
    if (!thread_id) thread_id = gettid();
    buffered += (size_t)snprintf(buffer + buffered, LONGEST_LINE,
                                 "%d,%s.%06ld,%s,0x%" PRIxPTR ",%zu,0x%" PRIxPTR "\n", thread_id,
                                 time_of_day, now.tv_nsec / 1000, action, (uintptr_t)pointer, size,
                                 (uintptr_t)queue);
    if (++lines_this_second <= DIRECT_LINES_PER_SECOND || exiting ||
        buffered > BUFFER_BYTES - LONGEST_LINE)
        flush();
}

/* Flushes, because many programs abort next. */
void trace_failure(mc_status status, size_t size, const mc_queue *queue)
{
    if (!(layers_on & LAYER_TRACE)) return;
    if (status != MC_ERROR_OUT_OF_MEMORY && status != MC_ERROR_DEVICE) return;
    layers_lock();
    trace_event("allocate failure", NULL, size, queue);
    flush();
    layers_unlock();
}

void trace_stop_buffering(void)
{
    exiting = true;
    flush();
}

void trace_forget_parent(void)
{
    buffered = lines_this_second = 0;
    thread_id = 0;
    trace_file_forget_parent();
}

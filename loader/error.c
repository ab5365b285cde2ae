/* A message is as long as its text, since a compiler's log may be part of it. When malloc fails it
 * is cut to fit a block of a static reserve, and when those are all taken it is a constant. */
#include "error.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "log.h"

enum { RESERVE_BLOCKS = 64, RESERVE_BLOCK_BYTES = 512 };

static char reserve[RESERVE_BLOCKS][RESERVE_BLOCK_BYTES];
static atomic_flag reserve_taken[RESERVE_BLOCKS];
static char no_memory[] = "the host has no memory left for this call's message";

/* Initial-exec, because glibc allocates the other kinds on first use and aborts if it cannot. */
static _Thread_local struct {
    char *cause;
    char *error;
    bool muted;
} messages __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
static bool has_exit_key;

/* May lower `size`. NULL if there is no room at all. */
static char *take_room(size_t *size)
{
    char *room = malloc(*size);
    if (room) return room;
    *size = RESERVE_BLOCK_BYTES;
    /* Acquire, with the release below, orders a block's last owner before its next. */
    for (size_t i = 0; i < RESERVE_BLOCKS; i++)
        if (!atomic_flag_test_and_set_explicit(&reserve_taken[i], memory_order_acquire))
            return reserve[i];
    return NULL;
}

static void release(char *message)
{
    uintptr_t offset = (uintptr_t)message - (uintptr_t)reserve;
    if (offset < sizeof reserve)
        atomic_flag_clear_explicit(&reserve_taken[offset / RESERVE_BLOCK_BYTES],
                                   memory_order_release);
    else if (message != no_memory)
        free(message);
}

/* The key's value counts rounds of destructors: &messages for the first, &exit_key for the second.
 * Waiting for the second lets the program's own destructors read the last error. */
static void release_at_thread_exit(void *round)
{
    if (round == &messages && pthread_setspecific(exit_key, &exit_key) == 0) return;
    release(messages.cause);
    release(messages.error);
    messages.cause = messages.error = NULL;
}

__attribute__((constructor)) static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, release_at_thread_exit) == 0;
}

/* The formatted values, then ": " and `cause` if there is one. */
static char *compose(const char *format, va_list values, const char *cause)
{
    va_list measured;
    va_copy(measured, values);
    int head = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    int tail = cause ? snprintf(NULL, 0, ": %s", cause) : 0;
    if (head < 0 || tail < 0) return no_memory;

    size_t size = (size_t)head + (size_t)tail + 1;
    char *message = take_room(&size);
    if (!message) return no_memory;
    vsnprintf(message, size, format, values);
    if (cause && (size_t)head < size) snprintf(message + head, size - (size_t)head, ": %s", cause);
    return message;
}

/* The old message goes last, because the values may point into it. */
static void replace(char **message, const char *format, va_list values, const char *cause)
{
    int saved_errno = errno;
    char *old = *message;
    *message = compose(format, values, cause);
    release(old);
    if (has_exit_key && !pthread_getspecific(exit_key)) pthread_setspecific(exit_key, &messages);
    errno = saved_errno;
}

void set_cause_from(const char *format, va_list values)
{
    replace(&messages.cause, format, values, NULL);
}

void set_cause(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set_cause_from(format, values);
    va_end(values);
}

const char *last_cause(void)
{
    return messages.cause ? messages.cause : "";
}

bool reports_are_muted(void)
{
    return messages.muted;
}

bool mute_reports(bool muted)
{
    bool before = messages.muted;
    messages.muted = muted;
    return before;
}

void report_from(const char *format, va_list values)
{
    if (messages.muted) return;
    replace(&messages.error, format, values, last_cause());
    log_line(MC_LOG_ERROR, "%s", messages.error);
}

void report(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    report_from(format, values);
    va_end(values);
}

const char *mc_last_error(void)
{
    return messages.error ? messages.error : "";
}

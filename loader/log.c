#include "log.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "words.h"

static const char *const level_names[] = {
    "off", [MC_LOG_ERROR] = "error", [MC_LOG_INFO] = "info", [MC_LOG_DEBUG] = "debug"};

static int threshold;

/* A misspelt level still asks for a log, and is no reason to stop the program. */
static void read_threshold(void)
{
    const char *cursor = getenv("MC_LOG");
    if (!cursor) return;
    word level = word_next(&cursor, "");
    if (!level.length) return;
    for (threshold = 0; threshold <= MC_LOG_DEBUG; threshold++)
        if (word_is(level, level_names[threshold]) ||
            (level.length == 1 && *level.start == '0' + threshold))
            return;
    threshold = MC_LOG_INFO;
    fprintf(stderr, "mc-runtime: MC_LOG: \"%.*s\" is not off, error, info or debug; using info\n",
            SPELL(level));
}

void log_line_from(mc_log_level level, const char *format, va_list values)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, read_threshold);
    if (level >= MC_LOG_ERROR && (int)level <= threshold) {
        flockfile(stderr);
        fprintf(stderr, "mc-runtime: %s: ", level_names[level]);
        vfprintf(stderr, format, values);
        fputc('\n', stderr);
        funlockfile(stderr);
    }
    errno = saved_errno;
}

void log_line(mc_log_level level, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    log_line_from(level, format, values);
    va_end(values);
}

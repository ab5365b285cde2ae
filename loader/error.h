/* Each thread's messages. Whatever fails sets a cause; the public call then reports itself, which
 * makes "<call>: <cause>" the thread's mc_last_error(). None of this can fail or changes errno. */
#ifndef LOADER_ERROR_H
#define LOADER_ERROR_H

#include <mc/adapter.h>

#define PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* The last cause may be one of the values of the next. */
__attribute__((cold)) void set_cause(const char *format, ...) PRINTF(1);
void set_cause_from(const char *format, va_list values);
const char *last_cause(void);

__attribute__((cold)) void report(const char *format, ...) PRINTF(1);
void report_from(const char *format, va_list values);

/* While a thread is muted, its reports go nowhere. Gives whether it was muted before. */
bool mute_reports(bool muted);
bool reports_are_muted(void);

/* Sets the cause and gives `status`. */
#define fail(status, ...) (set_cause(__VA_ARGS__), (status))
#define fail_host_memory() fail(MC_ERROR_OUT_OF_MEMORY, "the host is out of memory")

/* Returns a failure to the caller. */
#define TRY(call) \
    do { \
        mc_status tried = (call); \
        if (tried != MC_OK) return tried; \
    } while (0)

#endif

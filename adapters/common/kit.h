/* What an adapter calls in the kit. */
#ifndef KIT_H
#define KIT_H

#include <mc/adapter.h>

#define KIT_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* Returns a whole table: the adapter's name and slots, and the kit's in every slot that the adapter
 * left NULL. An adapter's mc_adapter_table is this one call. */
const mc_table *kit_complete(const mc_table *adapter);

/* Sets why the current call is failing. */
__attribute__((cold)) void kit_set_cause(const char *format, ...) KIT_PRINTF(1);
const char *kit_cause(void);

/* Sets the cause and gives `status`. */
#define kit_fail(status, ...) (kit_set_cause(__VA_ARGS__), (status))

#define kit_fail_host_memory() kit_fail(MC_ERROR_OUT_OF_MEMORY, "the host is out of memory")

/* Returns a failure to the caller. */
#define KIT_TRY(call) \
    do { \
        mc_status tried = (call); \
        if (tried != MC_OK) return tried; \
    } while (0)

/* Makes a call a second time if it fails. For a release that the user cannot repeat, and for a wait
 * after which the memory that the work uses goes away, whatever the wait says. */
#define KIT_INSIST(call) ((call) == MC_OK ? MC_OK : (call))

/* Refuses a NULL argument by its name. */
#define KIT_REQUIRE(pointer) \
    do { \
        if (!(pointer)) return kit_fail(MC_ERROR_INVALID_ARGUMENT, #pointer " is NULL"); \
    } while (0)

/* Ends a public call: gives `status`, and on failure makes the call, written by the format and
 * values that follow, and the cause into mc_last_error(). */
#define kit_finish(status, ...) \
    __extension__({ \
        mc_status finished = (status); \
        if (finished != MC_OK) kit_report(__VA_ARGS__); \
        finished; \
    })
__attribute__((cold)) void kit_report(const char *format, ...) KIT_PRINTF(1);

void kit_log(mc_log_level level, const char *format, ...) KIT_PRINTF(2);

#endif

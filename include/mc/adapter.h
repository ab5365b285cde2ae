/* What stands between the loader and an adapter, libmc_adapter_<name>.so.0.
 *
 * An adapter keeps these rules:
 * 1. It exports one symbol, mc_adapter_table, which touches no driver.
 * 2. Its table starts with its own size and MC_TABLE_VERSION. Tables only grow, so either side may
 *    be the newer. A NULL or missing slot answers MC_ERROR_UNSUPPORTED.
 * 3. Every handle starts with the `table` that the loader passed to `start`.
 * 4. A call that fails gives a cause, then reports itself. It never prints, aborts or exits.
 * 5. It keeps the contracts in mc/mc.h. The kit keeps them for an adapter that fills the back-end
 *    slots as mc/backend.h asks.
 * 6. It is linked with -z nodelete: threads and destructors outlive dlclose.
 */
#ifndef MC_ADAPTER_H
#define MC_ADAPTER_H

#include <stdarg.h>

#include "backend.h"
#include "slots.h"

/* The major version. The loader refuses any other. */
#define MC_TABLE_VERSION 1

/* An adapter, as the loader sees it. */
typedef struct mc_table mc_table;

/* The levels of MC_LOG. */
typedef enum { MC_LOG_ERROR = 1, MC_LOG_INFO, MC_LOG_DEBUG } mc_log_level;

/* What the loader gives an adapter. It is valid as long as the process, and only grows, as the
 * table does. */
typedef struct {
    size_t size;
    const mc_table *table; /* the adapter's table with every gap filled, for handles to point at */

    /* Sets why this thread's current call is failing. If the call recovers, nobody sees it. */
    void (*cause)(const char *format, va_list values);
    /* The cause that was set last; it may be an argument to the next. */
    const char *(*last_cause)(void);
    /* Makes "<call>: <cause>" the thread's mc_last_error(). `format` gives the call and values. */
    void (*report)(const char *format, va_list values);
    void (*log)(mc_log_level level, const char *format, va_list values);

    /* These two may be called during `start` only. */
    mc_status (*add_device)(mc_device *device);
    void (*note)(const char *format, va_list values); /* a line of mc_adapter_info.reason */
} mc_loader_services;

#define MC_CALL_FIELD(name, handle, if_null, parameters, arguments) mc_status(*name) parameters;
#define MC_BACKEND_FIELD(name, parameters) mc_status(*name) parameters;

/* An adapter's name and functions: those below, then one for each line of mc/slots.h. */
struct mc_table {
    uint32_t size;
    uint32_t version;
    const char *name;

    /* Required. A `start` that fails gives a cause. MC_ERROR_OUT_OF_MEMORY, and for a user's bad
     * setting MC_ERROR_INVALID_ARGUMENT, fail the program's call, and its next call starts the
     * adapter again, with no devices yet. Any other failure refuses the adapter. */
    mc_status (*start)(const mc_loader_services *loader);
    const char *(*device_name)(const mc_device *device);

    void *(*heap_address)(mc_heap *heap);

    /* The MC_INTERNAL slots among these serve MC_LAYERS=validate, which finds less without them.
     * inspect_copy     Copies after the work on `queue`, or with NULL after all work that may use
     *                  the device's memory, and has finished on return. It does nothing, and fails,
     *                  while a queue that it would wait for is being captured.
     * inspect_address  Whether one of the device's pools holds the address, in a block or not.
     * inspect_free     Frees a pool's block whose freeing queue has finished, and keeps its address
     *                  from reuse for a while. If it fails, the usual free follows.
     * inspect_reach    As context_reach, for work on `queue`, which may be NULL. */
    MC_SLOTS(MC_CALL_FIELD, MC_BACKEND_FIELD)
};

/* The adapter's one export. Its result is valid as long as the process. */
MC_API const mc_table *mc_adapter_table(void);

#endif

/* The trace layer: a line for each allocation, free and failure, in RMM's event-log format. */
#ifndef LOADER_LAYERS_TRACE_H
#define LOADER_LAYERS_TRACE_H

#include <mc/mc.h>

mc_status trace_start(void);

/* Records a request that `status` says could not be served, unless the request was at fault or the
 * layer is off. Takes the lock. */
void trace_failure(mc_status status, size_t size, const mc_queue *queue);

/* The rest need the lock, which is what orders the lines. */

void trace_event(const char *action, const void *pointer, size_t size, const mc_queue *queue);

/* For exit, after which threads may still allocate. */
void trace_stop_buffering(void);

/* For a forked child, which gets a file of its own with its first line. */
void trace_forget_parent(void);

#endif

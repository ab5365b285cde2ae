/* Queues run work in order. Events order work between queues, and time it. */
#ifndef MC_API_QUEUE_H
#define MC_API_QUEUE_H

#include "types.h"

/* A new queue. On the native CPU, it may do its work before the call that queues it returns. */
MC_API mc_status mc_queue_create(mc_device *device, mc_queue **queue);

/* Returns once all work queued so far has finished. Reports a kernel's fault, and failed mallocs in
 * a heap created with MC_HEAP_FAIL_WAIT. */
MC_API mc_status mc_queue_wait(mc_queue *queue);

/* Waits, then destroys the queue, also when the wait reports an error. Blocks allocated on it stay
 * valid. Only after MC_ERROR_INVALID_ARGUMENT does the queue remain, as when a graph capture
 * forbids the wait. */
MC_API mc_status mc_queue_destroy(mc_queue *queue);

/* The device that the queue was made for. */
MC_API mc_status mc_queue_device(mc_queue *queue, mc_device **device);

/* A new event. One that was never recorded counts as finished. */
MC_API mc_status mc_event_create(mc_device *device, mc_event **event);

/* Destroys the event. Its work goes on, and queues that were told to follow it still do. */
MC_API mc_status mc_event_destroy(mc_event *event);

/* Makes the event stand for the work queued so far on a queue of its device. */
MC_API mc_status mc_event_record(mc_event *event, mc_queue *queue);

/* Later work on `queue`, which may belong to any device, runs after the event's work. Recording
 * the event again does not change that. For an event of another device, this call itself waits,
 * unless both devices are CUDA's. */
MC_API mc_status mc_queue_wait_event(mc_queue *queue, mc_event *event);

/* Returns once the event's work has finished. */
MC_API mc_status mc_event_wait(mc_event *event);

/* Whether the event's work has finished. It does not wait. */
MC_API mc_status mc_event_query(mc_event *event, bool *finished);

/* Waits for two recorded events of one device, and gives the time from `start` to `end`. */
MC_API mc_status mc_event_elapsed(mc_event *start, mc_event *end, double *seconds);

#endif

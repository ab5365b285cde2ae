/* Queue: where a call's work goes. It is a queue of our own, or a framework's CUDA stream. */
#ifndef BINDING_QUEUE_H
#define BINDING_QUEUE_H

#include "binding.h"

typedef struct {
    PyObject base;
    mc_device *device;
    mc_queue *own; /* or NULL */
    void *stream;
    PyObject *keeper; /* keeps `stream` alive */
    bool on_host;
} queue_object;

extern PyType_Spec queue_spec;
extern PyTypeObject *queue_type;

/* A shortcut to the calling thread's queue on the host. It keeps nothing alive, and recalling gives
 * a new reference or NULL. */
void queue_remember(queue_object *self);
queue_object *queue_recall(void);

/* These need no GIL. */

mc_status queue_enter(const queue_object *self, mc_queue **queue);

/* Ends a visit whose work gave `status`, and gives the first failure. Nobody else can order
 * themselves after a queue of our own, so its work is waited for. */
mc_status queue_leave(const queue_object *self, mc_queue *queue, mc_status status);

/* Waits for every stream of a CUDA device, as cudaFree does, for memory whose users are unknown.
 * It reports nothing: after a fault, a fork or the driver's shutdown there is no work left. */
void wait_for_all_streams(mc_device *device);

#endif

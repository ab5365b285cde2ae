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

/* A shortcut to the calling thread's queue on the host, whose Device is `device`. It keeps nothing
 * alive. Recalling gives a new reference or NULL, and takes NULL for the host's Device. */
void queue_remember(queue_object *self, const PyObject *device);
queue_object *queue_recall(const PyObject *device);

/* Whether taking, filling or freeing so many bytes is brief. Another thread's queue may be busy. */
bool queue_is_brief(const queue_object *self, size_t bytes);

/* These need no GIL. */

mc_status queue_enter(const queue_object *self, mc_queue **queue);

/* Ends a visit whose work gave `status`, and gives the first failure. Nobody else can order
 * themselves after a queue of our own, so its work is waited for. */
mc_status queue_leave(const queue_object *self, mc_queue *queue, mc_status status);

/* A whole visit, for one copy. */
mc_status queue_copy(const queue_object *self, void *to, const void *from, size_t size);

/* Waits for every stream of a CUDA device, as cudaFree does, for memory whose users are unknown.
 * It reports nothing: after a fault, a fork or the driver's shutdown there is no work left. */
void wait_for_all_streams(mc_device *device);

#endif

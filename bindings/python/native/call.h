/* Call: the arrays of one algorithm's call, and the checks that they suit it. */
#ifndef BINDING_CALL_H
#define BINDING_CALL_H

#include "buffer.h"

typedef struct {
    PyObject base;
    PyObject *first;
    queue_object *queue;
    PyObject *device; /* NULL unless the first array is the package's own */
    PyObject *site;   /* NULL until it is needed */
} call;

/* These give new references. */

call *call_begin(PyObject *first);

/* An input of any shape and type, copied first if its layout needs that. */
buffer *call_read(call *self, PyObject *array);

/* The memory of an array that must be writable as it lies, and have the model's shape and `type`.
 * A refusal knows it as `role`. */
buffer *call_write(call *self, PyObject *array, const buffer *model, const dtype *type,
                   const char *role);

#endif

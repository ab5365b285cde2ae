/* The package's Array, which is a Buffer in a pool and its Device. _array.py defines the class. */
#ifndef BINDING_ARRAY_H
#define BINDING_ARRAY_H

#include "buffer.h"

extern PyTypeObject *array_type;

/* All of these give new references. */

buffer *array_buffer(PyObject *array);
PyObject *array_device(PyObject *array);

/* The queue that the calling thread uses for the Device's Arrays. */
queue_object *own_queue_of(PyObject *device);

/* `memory` is a block of that Device. */
PyObject *array_around(buffer *memory, PyObject *device);

enum { ALL_ROWS = -1 };

/* An Array with the first `rows` of `source`, which is ready for work on `from`. */
PyObject *array_copy(PyObject *device, const buffer *source, const queue_object *from,
                     Py_ssize_t rows);

#endif

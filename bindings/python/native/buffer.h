/* Buffer: an aligned array in C order. It is borrowed, or a pool block it owns. */
#ifndef BINDING_BUFFER_H
#define BINDING_BUFFER_H

#include "dtype.h"
#include "queue.h"

typedef struct {
    PyVarObject base; /* its size is the number of dimensions */
    void *data;
    const dtype *dtype;
    size_t count;     /* of all items */
    size_t row_bytes; /* of one index of the first dimension */
    bool read_only;
    bool exported;       /* so streams that we do not know may use it */
    queue_object *queue; /* on which the block is freed; NULL if it is borrowed */
    PyObject *lender;    /* an array, or a capsule that gives one back when it is dropped */
    int64_t shape[];
} buffer;

extern PyType_Spec buffer_spec;
extern PyTypeObject *buffer_type;

/* With no data yet. Raises ValueError for a shape that is negative or cannot fit in memory. */
buffer *buffer_create(const dtype *type, const int64_t *shape, Py_ssize_t dimensions);

/* The same, from a tuple of sizes and a type's name. */
buffer *buffer_describe(PyObject *sizes, PyObject *name);

/* Gives one of those, or NULL, a block of the queue's device. A failure drops it. */
buffer *buffer_allocate(buffer *self, queue_object *queue);

PyObject *buffer_shape(const buffer *self);

static inline size_t buffer_bytes(const buffer *self)
{
    return self->count * (self->dtype->bits / 8);
}

#endif

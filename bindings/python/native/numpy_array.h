/* NumPy's arrays through its C API. DLPack would take longer than sorting a hundred items. */
#ifndef BINDING_NUMPY_ARRAY_H
#define BINDING_NUMPY_ARRAY_H

#include "buffer.h"

/* The exact type. NULL until the package has met a NumPy whose layout it knows. */
extern PyTypeObject *ndarray_type;

/* The item type of an ndarray that can be read as it lies, or else NULL, with nothing raised. */
const dtype *ndarray_plain_type(PyObject *array);

bool ndarray_has_type(const dtype *type);
PyObject *ndarray_create(const dtype *type, const int64_t *shape, Py_ssize_t dimensions);
buffer *ndarray_borrow(PyObject *array, const dtype *type);

/* For a new array, whose memory may move. */
bool ndarray_shorten(PyObject *array, int64_t rows);

/* A new reference to the array, or to its item if it has no dimensions. */
PyObject *ndarray_or_scalar(PyObject *array);

#endif

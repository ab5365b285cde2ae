/* NumPy's arrays through its C API. DLPack would take longer than sorting a hundred items. */
#ifndef BINDING_NUMPY_ARRAY_H
#define BINDING_NUMPY_ARRAY_H

#include "buffer.h"

/* The exact type. NULL until the package has met a NumPy whose layout it knows. */
extern PyTypeObject *ndarray_type;

/* The item type of an ndarray, in either byte order, or else NULL, with nothing raised. */
const dtype *ndarray_item_type(PyObject *array);

/* For such an array: whether it can be used as it lies. */
bool ndarray_is_plain(PyObject *array);

bool ndarray_has_type(const dtype *type);
PyObject *ndarray_create(const dtype *type, const int64_t *shape, Py_ssize_t dimensions);

/* The memory of the array if that is plain, and else of a copy. */
buffer *ndarray_borrow(PyObject *array, const dtype *type);

/* For a new array, whose memory may move. */
bool ndarray_shorten(PyObject *array, int64_t rows);

/* A new reference to the array, or to its item if it has no dimensions. */
PyObject *ndarray_or_scalar(PyObject *array);

#endif

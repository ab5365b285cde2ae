/* The layout and the places in the table are NumPy's ABI, versions 1 and 2. Spelling them out lets
 * the module build without NumPy. */
#include "numpy_array.h"

enum { ABI_VERSION = 0, ARRAY_TYPE = 2, DESCR_FROM_TYPE = 45, RETURN = 76, RESIZE = 80, NEW = 93 };
enum { LATEST_ABI = 0x02000000, C_CONTIGUOUS = 0x1, ALIGNED = 0x100, WRITEABLE = 0x400 };

typedef struct {
    PyObject base;
    void *data;
    int dimensions;
    int64_t *shape, *strides;
    PyObject *owner, *descr;
    int flags;
} ndarray;

typedef struct {
    int64_t *sizes;
    int count;
} ndarray_shape;

static void **api;
PyTypeObject *ndarray_type;

/* NumPy's one object for each built-in type in the machine's byte order. */
static PyObject *descrs[DTYPE_COUNT];

const dtype *ndarray_plain_type(PyObject *array)
{
    const ndarray *self = (ndarray *)array;
    if (!Py_IS_TYPE(array, ndarray_type) || ~self->flags & (C_CONTIGUOUS | ALIGNED)) return NULL;
    for (size_t i = 0; i < DTYPE_COUNT; i++)
        if (descrs[i] == self->descr) return &dtypes[i];
    return NULL;
}

bool ndarray_has_type(const dtype *type)
{
    return type->numpy_number != NOT_IN_NUMPY;
}

PyObject *ndarray_create(const dtype *type, const int64_t *shape, Py_ssize_t dimensions)
{
    PyObject *(*create)(PyTypeObject *, int, const int64_t *, int, void *, void *, int, int,
                        void *) = api[NEW];
    return create(ndarray_type, (int)dimensions, shape, type->numpy_number, NULL, NULL, 0, 0, NULL);
}

buffer *ndarray_borrow(PyObject *array, const dtype *type)
{
    const ndarray *from = (ndarray *)array;
    buffer *self = buffer_create(type, from->shape, from->dimensions);
    if (!self) return NULL;
    self->lender = Py_NewRef(array);
    self->read_only = !(from->flags & WRITEABLE);
    self->data = self->count ? from->data : NULL;
    return self;
}

bool ndarray_shorten(PyObject *array, int64_t rows)
{
    const ndarray *self = (ndarray *)array;
    if (self->shape[0] == rows) return true;
    int64_t sizes[self->dimensions];
    memcpy(sizes, self->shape, sizeof sizes);
    sizes[0] = rows;
    PyObject *(*resize)(PyObject *, ndarray_shape *, int check_references, int order) = api[RESIZE];
    PyObject *none = resize(array, &(ndarray_shape){sizes, self->dimensions}, false, 0);
    Py_XDECREF(none);
    return none != NULL;
}

PyObject *ndarray_or_scalar(PyObject *array)
{
    PyObject *(*consume)(PyObject *) = api[RETURN];
    return consume(Py_NewRef(array));
}

static PyObject *meet_numpy(UNUSED PyObject *module, PyObject *capsule)
{
    void **table = PyCapsule_GetPointer(capsule, NULL);
    if (!table) return NULL;
    unsigned (*abi_version)(void) = table[ABI_VERSION];
    if (api || abi_version() > LATEST_ABI) return Py_NewRef(Py_None);
    PyObject *(*descr_from_type)(int) = table[DESCR_FROM_TYPE];
    for (size_t i = 0; i < DTYPE_COUNT; i++)
        if (ndarray_has_type(&dtypes[i]) && !(descrs[i] = descr_from_type(dtypes[i].numpy_number)))
            return NULL;
    api = table;
    ndarray_type = table[ARRAY_TYPE];
    return Py_NewRef(Py_None);
}

PyMethodDef ndarray_functions[] = {{"meet_numpy", meet_numpy, METH_O, NULL}, {0}};

/* The layout and the places in the table are NumPy's ABI, versions 1 and 2. Spelling them out lets
 * the module build without NumPy. */
#include "numpy_array.h"

enum {
    ABI_VERSION = 0,
    ARRAY_TYPE = 2,
    DESCR_FROM_TYPE = 45,
    RETURN = 76,
    RESIZE = 80,
    NEW = 93,
    FROM_ARRAY = 109
};
enum { LONG = 7, UNSIGNED_LONG, LONG_LONG, UNSIGNED_LONG_LONG, TYPE_NUMBERS = 24 };
enum { LATEST_ABI = 0x02000000, C_CONTIGUOUS = 0x1, ALIGNED = 0x100, WRITEABLE = 0x400 };

typedef struct {
    PyObject base;
    PyTypeObject *scalar_type;
    char kind, letter, byte_order, flags;
    int number;
} ndarray_descr;

typedef struct {
    PyObject base;
    void *data;
    int dimensions;
    int64_t *shape, *strides;
    PyObject *owner;
    ndarray_descr *descr;
    int flags;
} ndarray;

typedef struct {
    int64_t *sizes;
    int count;
} ndarray_shape;

static void **api;
PyTypeObject *ndarray_type;

static const dtype *type_of_number[TYPE_NUMBERS];

const dtype *ndarray_item_type(PyObject *array)
{
    if (!Py_IS_TYPE(array, ndarray_type)) return NULL;
    unsigned number = (unsigned)((ndarray *)array)->descr->number;
    return number < TYPE_NUMBERS ? type_of_number[number] : NULL;
}

bool ndarray_is_plain(PyObject *array)
{
    const ndarray *self = (ndarray *)array;
    return !(~self->flags & (C_CONTIGUOUS | ALIGNED)) && self->descr->byte_order != '>';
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

static PyObject *compact_copy(PyObject *array, const dtype *type)
{
    PyObject *(*descr_from_type)(int) = api[DESCR_FROM_TYPE];
    PyObject *(*convert)(PyObject *, PyObject * consumed_descr, int flags) = api[FROM_ARRAY];
    PyObject *descr = descr_from_type(type->numpy_number);
    return descr ? convert(array, descr, C_CONTIGUOUS | ALIGNED) : NULL;
}

buffer *ndarray_borrow(PyObject *array, const dtype *type)
{
    PyObject *lender = ndarray_is_plain(array) ? Py_NewRef(array) : compact_copy(array, type);
    const ndarray *from = (ndarray *)lender;
    buffer *self = from ? buffer_create(type, from->shape, from->dimensions) : NULL;
    if (!self) {
        Py_XDECREF(lender);
        return NULL;
    }
    self->lender = lender;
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
    for (const dtype *each = dtypes; each < dtypes + DTYPE_COUNT; each++)
        if (ndarray_has_type(each)) type_of_number[each->numpy_number] = each;
    type_of_number[LONG_LONG] = type_of_number[LONG];
    type_of_number[UNSIGNED_LONG_LONG] = type_of_number[UNSIGNED_LONG];
    api = table;
    ndarray_type = table[ARRAY_TYPE];
    return Py_NewRef(Py_None);
}

PyMethodDef ndarray_functions[] = {{"meet_numpy", meet_numpy, METH_O, NULL}, {0}};

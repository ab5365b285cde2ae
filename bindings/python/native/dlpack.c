/* Buffers from and to DLPack capsules. The layouts are those of DLPack 1, which not every
 * distribution's header has. */
#include "buffer.h"

#include <unistd.h>

typedef struct {
    void *data;
    int32_t device_type, device_id;
    int32_t dimensions;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in items; NULL is C order */
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_plain {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_plain *self);
} dl_plain;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

static const char plain_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

enum { READ_ONLY = 1, IS_A_COPY = 2 };

/* Borrowing. The capsule stays unconsumed, so its own destructor gives the array back. */

static bool is_dense(const dl_tensor *tensor)
{
    int64_t expected = 1;
    for (int32_t i = tensor->strides ? tensor->dimensions : 0; i-- > 0;) {
        if (tensor->shape[i] != 1 && tensor->strides[i] != expected) return false;
        expected *= tensor->shape[i];
    }
    return true;
}

static bool check_layout(const buffer *self, const dl_tensor *tensor)
{
    const char *fault = NULL;
    if (!tensor->data)
        fault = "has no memory";
    else if (!is_dense(tensor))
        fault = "is not contiguous in C order";
    else if (self->dtype->type != NOT_A_NUMBER_TYPE && (uintptr_t)self->data % (tensor->bits / 8))
        fault = "is not aligned for its items";
    if (fault) PyErr_Format(PyExc_BufferError, "the array %s", fault);
    return !fault;
}

static PyObject *view(PyObject *capsule, const dl_tensor *tensor, bool read_only)
{
    const dtype *type = dtype_from_dlpack(tensor->code, tensor->bits, tensor->lanes);
    buffer *self = type ? buffer_create(type, tensor->shape, tensor->dimensions) : NULL;
    if (!self) return NULL;
    self->lender = Py_NewRef(capsule);
    self->read_only = read_only;
    if (!self->count) return (PyObject *)self;
    self->data = (void *)((uintptr_t)tensor->data + tensor->byte_offset);
    if (!check_layout(self, tensor)) Py_CLEAR(self);
    return (PyObject *)self;
}

/* A plain capsule cannot say that its array may be written. */
static PyObject *borrow(UNUSED PyObject *module, PyObject *capsule)
{
    const char *name = PyCapsule_CheckExact(capsule) ? PyCapsule_GetName(capsule) : NULL;
    if (name && strcmp(name, plain_name) == 0)
        return view(capsule, &((dl_plain *)PyCapsule_GetPointer(capsule, name))->tensor, true);
    if (!name || strcmp(name, versioned_name) != 0)
        return PyErr_Format(PyExc_TypeError, "__dlpack__ gave %R, no unused DLPack capsule",
                            capsule);
    dl_versioned *managed = PyCapsule_GetPointer(capsule, name);
    if (managed->major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is not supported", managed->major);
    return view(capsule, &managed->tensor, managed->flags & (READ_ONLY | IS_A_COPY));
}

/* Lending. The consumer may call a deleter on any thread, and after the interpreter has ended. */

/* While the interpreter ends, only the main thread may enter it. Afterwards no thread has a state.
 */
static bool can_take_gil(void)
{
    return Py_IsInitialized() || (gettid() == getpid() && PyGILState_GetThisThreadState());
}

static void end_loan(void *loan, PyObject *lender)
{
    free(loan);
    if (!can_take_gil()) return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(lender);
    PyGILState_Release(state);
}

static void delete_plain(dl_plain *self)
{
    end_loan(self, self->context);
}

static void delete_versioned(dl_versioned *self)
{
    end_loan(self, self->context);
}

/* A consumer renames the capsule when it takes over. */
static void drop_unconsumed(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, plain_name))
        delete_plain(PyCapsule_GetPointer(capsule, plain_name));
    else if (PyCapsule_IsValid(capsule, versioned_name))
        delete_versioned(PyCapsule_GetPointer(capsule, versioned_name));
}

typedef struct {
    union {
        dl_plain plain;
        dl_versioned versioned;
    };
    int64_t strides[];
} loan;

static PyObject *lend(UNUSED PyObject *module, PyObject *arguments)
{
    buffer *self;
    dl_tensor tensor = {.lanes = 1};
    int versioned, copied;
    if (!PyArg_ParseTuple(arguments, "O!(ii)pp", buffer_type, &self, &tensor.device_type,
                          &tensor.device_id, &versioned, &copied))
        return NULL;
    tensor.dimensions = (int32_t)Py_SIZE(self);
    loan *lent = malloc(sizeof *lent + (size_t)tensor.dimensions * sizeof *lent->strides);
    if (!lent) return PyErr_NoMemory();
    for (int64_t i = tensor.dimensions, stride = 1; i-- > 0; stride *= self->shape[i])
        lent->strides[i] = stride;
    tensor.data = self->data;
    tensor.code = self->dtype->code;
    tensor.bits = self->dtype->bits;
    tensor.shape = self->shape;
    tensor.strides = lent->strides;
    if (versioned)
        lent->versioned = (dl_versioned){1, 0, self, delete_versioned, copied * IS_A_COPY, tensor};
    else
        lent->plain = (dl_plain){tensor, self, delete_plain};

    PyObject *capsule =
        PyCapsule_New(lent, versioned ? versioned_name : plain_name, drop_unconsumed);
    if (!capsule) {
        free(lent);
        return NULL;
    }
    self->exported = true;
    Py_INCREF(self);
    return capsule;
}

PyMethodDef dlpack_functions[] = {
    {"borrow", borrow, METH_O, NULL}, {"lend", lend, METH_VARARGS, NULL}, {0}};

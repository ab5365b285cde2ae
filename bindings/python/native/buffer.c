#include "buffer.h"

#include <structmember.h>

PyTypeObject *buffer_type;

buffer *buffer_create(const dtype *type, const int64_t *shape, Py_ssize_t dimensions)
{
    int64_t row_bytes = type->bits / 8, bytes = row_bytes;
    size_t count = 1;
    for (Py_ssize_t i = dimensions; i-- > 0;) {
        row_bytes = bytes;
        count *= (size_t)shape[i];
        if (shape[i] < 0 || __builtin_mul_overflow(row_bytes, shape[i], &bytes)) {
            PyErr_SetString(PyExc_ValueError, "the shape is negative or too large");
            return NULL;
        }
    }
    buffer *self = PyObject_NewVar(buffer, buffer_type, dimensions);
    if (!self) return NULL;
    *self = (buffer){self->base, .dtype = type, .count = count, .row_bytes = (size_t)row_bytes};
    for (Py_ssize_t i = 0; i < dimensions; i++)
        self->shape[i] = shape[i];
    return self;
}

buffer *buffer_describe(PyObject *sizes, PyObject *name)
{
    Py_ssize_t dimensions = PyTuple_Size(sizes);
    if (dimensions < 0) return NULL;
    int64_t shape[dimensions + 1];
    for (Py_ssize_t i = 0; i < dimensions; i++)
        shape[i] = PyLong_AsSsize_t(PyTuple_GetItem(sizes, i));
    const dtype *type = PyErr_Occurred() ? NULL : dtype_from_name(name);
    return type ? buffer_create(type, shape, dimensions) : NULL;
}

PyObject *buffer_shape(const buffer *self)
{
    PyObject *shape = PyTuple_New(self->base.ob_size);
    for (Py_ssize_t i = 0; shape && i < self->base.ob_size; i++) {
        PyObject *size = PyLong_FromLongLong(self->shape[i]);
        if (!size || PyTuple_SetItem(shape, i, size) != 0) Py_CLEAR(shape);
    }
    return shape;
}

static mc_status take_block(buffer *self, const queue_object *where)
{
    mc_queue *queue;
    TRY(queue_enter(where, &queue));
    return queue_leave(where, queue, mc_alloc(queue, buffer_bytes(self), &self->data));
}

static mc_status return_block(const buffer *self)
{
    if (self->exported && !self->queue->on_host) wait_for_all_streams(self->queue->device);
    mc_queue *queue;
    TRY(queue_enter(self->queue, &queue));
    return queue_leave(self->queue, queue, mc_free(queue, self->data));
}

static PyObject *allocate(UNUSED PyObject *module, PyObject *arguments)
{
    queue_object *queue;
    PyObject *sizes, *name;
    if (!PyArg_ParseTuple(arguments, "O!OO", queue_type, &queue, &sizes, &name)) return NULL;
    buffer *self = buffer_describe(sizes, name);
    if (!self) return NULL;

    self->queue = (queue_object *)Py_NewRef(&queue->base);
    mc_status status = WITHOUT_GIL(take_block(self, queue));
    if (status == MC_OK) return (PyObject *)self;
    raise_status(status);
    Py_DECREF(self);
    return NULL;
}

/* A free fails only where the device is lost, and its memory with it. */
static void destroy(buffer *self)
{
    if (self->queue && self->data) WITHOUT_GIL(return_block(self));
    Py_XDECREF(self->queue);
    Py_XDECREF(self->lender);
    free_instance((PyObject *)self);
}

static mc_status copy_on(const queue_object *where, void *to, const void *from, size_t size)
{
    mc_queue *queue;
    TRY(queue_enter(where, &queue));
    return queue_leave(where, queue, mc_copy(queue, to, from, size));
}

static PyObject *download(UNUSED PyObject *module, PyObject *arguments)
{
    queue_object *queue;
    buffer *from;
    if (!PyArg_ParseTuple(arguments, "O!O!", queue_type, &queue, buffer_type, &from)) return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)buffer_bytes(from));
    if (!bytes) return NULL;
    void *to = PyBytes_AsString(bytes);
    mc_status status = WITHOUT_GIL(copy_on(queue, to, from->data, buffer_bytes(from)));
    if (status == MC_OK) return bytes;
    Py_DECREF(bytes);
    return raise_status(status);
}

static PyObject *upload(UNUSED PyObject *module, PyObject *arguments)
{
    queue_object *queue;
    buffer *to;
    PyObject *bytes;
    if (!PyArg_ParseTuple(arguments, "O!O!S", queue_type, &queue, buffer_type, &to, &bytes))
        return NULL;
    const char *from = PyBytes_AsString(bytes);
    size_t size = (size_t)PyBytes_Size(bytes);
    if (size != buffer_bytes(to)) return PyErr_Format(PyExc_ValueError, "the sizes differ");
    return none_or_raise(WITHOUT_GIL(copy_on(queue, to->data, from, size)));
}

static PyObject *get_dtype(PyObject *self, UNUSED void *closure)
{
    return Py_NewRef(((buffer *)self)->dtype->name);
}

static PyObject *get_bytes(PyObject *self, UNUSED void *closure)
{
    return PyLong_FromSize_t(buffer_bytes((buffer *)self));
}

static PyObject *get_shape(PyObject *self, UNUSED void *closure)
{
    return buffer_shape((buffer *)self);
}

static PyGetSetDef attributes[] = {{.name = "dtype", .get = get_dtype},
                                   {.name = "nbytes", .get = get_bytes},
                                   {.name = "shape", .get = get_shape},
                                   {0}};

static PyMemberDef members[] = {
    {"address", T_ULONG, offsetof(buffer, data), READONLY, NULL},
    {"size", T_ULONG, offsetof(buffer, count), READONLY, NULL},
    {"ndim", T_PYSSIZET, offsetof(PyVarObject, ob_size), READONLY, NULL},
    {"read_only", T_BOOL, offsetof(buffer, read_only), READONLY, NULL},
    {0}};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, destroy}, {Py_tp_getset, attributes}, {Py_tp_members, members}, {0}};

PyType_Spec buffer_spec = {"mc_runtime._native.Buffer", sizeof(buffer), sizeof(int64_t),
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

PyMethodDef buffer_functions[] = {{"allocate", allocate, METH_VARARGS, NULL},
                                  {"download", download, METH_VARARGS, NULL},
                                  {"upload", upload, METH_VARARGS, NULL},
                                  {0}};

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
    /* The host's queues have no work to wait for. */
    if (where->on_host) return mc_alloc(where->own, buffer_bytes(self), &self->data);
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

buffer *buffer_allocate(buffer *self, queue_object *queue)
{
    if (!self) return NULL;
    self->queue = (queue_object *)Py_NewRef(&queue->base);
    mc_status status =
        WITHOUT_GIL_UNLESS(queue_is_brief(queue, buffer_bytes(self)), take_block(self, queue));
    if (status == MC_OK) return self;
    raise_status(status);
    Py_DECREF(self);
    return NULL;
}

static PyObject *allocate(UNUSED PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    if (!takes(count, 3, 3) || !is_of_type(arguments[0], queue_type)) return NULL;
    return (PyObject *)buffer_allocate(buffer_describe(arguments[1], arguments[2]),
                                       (queue_object *)arguments[0]);
}

/* A free fails only where the device is lost, and its memory with it. */
static void destroy(buffer *self)
{
    if (self->queue && self->data)
        WITHOUT_GIL_UNLESS(queue_is_brief(self->queue, buffer_bytes(self)), return_block(self));
    Py_XDECREF(self->queue);
    Py_XDECREF(self->lender);
    free_instance((PyObject *)self);
}

static PyObject *download(UNUSED PyObject *module, PyObject *arguments)
{
    queue_object *queue;
    buffer *from;
    if (!PyArg_ParseTuple(arguments, "O!O!", queue_type, &queue, buffer_type, &from)) return NULL;
    size_t size = buffer_bytes(from);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (!bytes) return NULL;
    void *to = PyBytes_AsString(bytes);
    mc_status status =
        WITHOUT_GIL_UNLESS(queue_is_brief(queue, size), queue_copy(queue, to, from->data, size));
    if (status == MC_OK) return bytes;
    Py_DECREF(bytes);
    return raise_status(status);
}

static PyObject *get_dtype(PyObject *self, UNUSED void *closure)
{
    return Py_NewRef(((buffer *)self)->dtype->name);
}

static PyObject *get_shape(PyObject *self, UNUSED void *closure)
{
    return buffer_shape((buffer *)self);
}

static PyGetSetDef attributes[] = {{.name = "dtype", .get = get_dtype},

                                   {.name = "shape", .get = get_shape},
                                   {0}};

static PyMemberDef members[] = {{"address", T_ULONG, offsetof(buffer, data), READONLY, NULL},
                                {"size", T_ULONG, offsetof(buffer, count), READONLY, NULL},
                                {"read_only", T_BOOL, offsetof(buffer, read_only), READONLY, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, destroy}, {Py_tp_getset, attributes}, {Py_tp_members, members}, {0}};

PyType_Spec buffer_spec = {"mc_runtime._native.Buffer", sizeof(buffer), sizeof(int64_t),
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

PyMethodDef buffer_functions[] = {
    METHOD("allocate", allocate, METH_FASTCALL), METHOD("download", download, METH_VARARGS), {0}};

#include "array.h"

PyTypeObject *array_type;

static PyObject *buffer_name, *device_name, *own_queue_name;

static PyObject *meet_array(UNUSED PyObject *module, PyObject *type)
{
    if (!(buffer_name = PyUnicode_InternFromString("_buffer")) ||
        !(device_name = PyUnicode_InternFromString("_device")) ||
        !(own_queue_name = PyUnicode_InternFromString("_own_queue")))
        return NULL;
    array_type = (PyTypeObject *)Py_NewRef(type);
    return Py_NewRef(Py_None);
}

buffer *array_buffer(PyObject *array)
{
    return only_of_type(PyObject_GetAttr(array, buffer_name), buffer_type);
}

PyObject *array_device(PyObject *array)
{
    return PyObject_GetAttr(array, device_name);
}

queue_object *own_queue_of(PyObject *device)
{
    queue_object *queue = queue_recall(device);
    if (queue) return queue;
    queue = only_of_type(PyObject_CallMethodObjArgs(device, own_queue_name, NULL), queue_type);
    if (queue && queue->on_host) queue_remember(queue, device);
    return queue;
}

PyObject *array_around(buffer *memory, PyObject *device)
{
    PyObject *array = PyType_GenericAlloc(array_type, 0);
    if (array && (PyObject_SetAttr(array, buffer_name, (PyObject *)memory) != 0 ||
                  PyObject_SetAttr(array, device_name, device) != 0))
        Py_CLEAR(array);
    return array;
}

static mc_status copy_between(const buffer *target, const queue_object *from, const void *source)
{
    mc_queue *to_queue = target->queue->own, *from_queue;
    TRY(queue_enter(from, &from_queue));
    mc_status status =
        mc_copy_between(to_queue, target->data, from_queue, source, buffer_bytes(target));
    return queue_leave(target->queue, to_queue, queue_leave(from, from_queue, status));
}

/* Where one side is the host, the other's queue does it all. */
static mc_status fill(const buffer *target, const queue_object *from, const void *source)
{
    const queue_object *to = target->queue;
    if (!from->on_host && !to->on_host && from != to) return copy_between(target, from, source);
    return queue_copy(from->on_host ? to : from, target->data, source, buffer_bytes(target));
}

static buffer *allocate_rows(PyObject *device, const buffer *model, Py_ssize_t rows)
{
    Py_ssize_t dimensions = model->base.ob_size;
    int64_t shape[dimensions + 1];
    memcpy(shape, model->shape, (size_t)dimensions * sizeof *shape);
    if (dimensions && rows != ALL_ROWS && rows < shape[0]) shape[0] = rows;
    queue_object *queue = own_queue_of(device);
    buffer *block =
        queue ? buffer_allocate(buffer_create(model->dtype, shape, dimensions), queue) : NULL;
    Py_XDECREF(queue);
    return block;
}

PyObject *array_copy(PyObject *device, const buffer *source, const queue_object *from,
                     Py_ssize_t rows)
{
    buffer *target = allocate_rows(device, source, rows);
    if (!target) return NULL;
    bool brief = from->on_host && queue_is_brief(target->queue, buffer_bytes(target));
    mc_status status = WITHOUT_GIL_UNLESS(brief, fill(target, from, source->data));
    PyObject *array = status == MC_OK ? array_around(target, device) : raise_status(status);
    Py_DECREF(target);
    return array;
}

static PyObject *copy_to(UNUSED PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    if (!takes(count, 3, 4) || !is_of_type(arguments[1], buffer_type) ||
        !is_of_type(arguments[2], queue_type))
        return NULL;
    Py_ssize_t rows = count == 4 ? PyLong_AsSsize_t(arguments[3]) : ALL_ROWS;
    if (rows == -1 && PyErr_Occurred()) return NULL;
    return array_copy(arguments[0], (buffer *)arguments[1], (queue_object *)arguments[2], rows);
}

PyMethodDef array_functions[] = {
    METHOD("meet_array", meet_array, METH_O), METHOD("copy_to", copy_to, METH_FASTCALL), {0}};

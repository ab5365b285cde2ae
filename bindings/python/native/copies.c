/* Lists of Buffers: whether they overlap, and copying between them in one launch. */
#include "buffer.h"

typedef struct {
    uintptr_t start, end;
    bool is_written;
} span;

static int compare_starts(const void *first, const void *second)
{
    uintptr_t a = ((const span *)first)->start, b = ((const span *)second)->start;
    return (a > b) - (a < b);
}

static bool any_write_overlaps(span *spans, size_t count)
{
    qsort(spans, count, sizeof *spans, compare_starts);
    uintptr_t end_of_any = 0, end_of_written = 0;
    for (const span *each = spans; each < spans + count; each++) {
        if (each->start == each->end) continue;
        if (each->start < (each->is_written ? end_of_any : end_of_written)) return true;
        if (each->end > end_of_any) end_of_any = each->end;
        if (each->is_written) end_of_written = each->end;
    }
    return false;
}

static const buffer *buffer_at(PyObject *list, Py_ssize_t index)
{
    PyObject *item = PyList_GetItem(list, index);
    if (!item || Py_IS_TYPE(item, buffer_type)) return (buffer *)item;
    PyErr_Format(PyExc_TypeError, "%R is no Buffer", item);
    return NULL;
}

static PyObject *overlap(UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *written, *read;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyList_Type, &written, &PyList_Type, &read))
        return NULL;
    Py_ssize_t writes = PyList_Size(written), count = writes + PyList_Size(read), i = 0;
    span *spans = PyMem_Calloc((size_t)count, sizeof *spans);
    if (!spans) return PyErr_NoMemory();
    for (; i < count; i++) {
        const buffer *each = i < writes ? buffer_at(written, i) : buffer_at(read, i - writes);
        if (!each) break;
        uintptr_t start = (uintptr_t)each->data;
        spans[i] = (span){start, start + buffer_bytes(each), i < writes};
    }
    PyObject *found = i < count ? NULL : PyBool_FromLong(any_write_overlaps(spans, (size_t)count));
    PyMem_Free(spans);
    return found;
}

static mc_status copy_by_list_on_device(mc_queue *queue, const mc_batched_copy *copies,
                                        size_t count)
{
    void *list;
    TRY(mc_alloc(queue, count * sizeof *copies, &list));
    mc_status status = mc_copy(queue, list, copies, count * sizeof *copies);
    if (status == MC_OK) status = mc_copy_batch(queue, list, count);
    mc_free(queue, list);
    return status;
}

static mc_status copy_all(const queue_object *where, const mc_batched_copy *copies, size_t count)
{
    mc_queue *queue;
    TRY(queue_enter(where, &queue));
    return queue_leave(
        where, queue,
        (where->on_host ? mc_copy_batch : copy_by_list_on_device)(queue, copies, count));
}

static PyObject *copy_batch(UNUSED PyObject *module, PyObject *arguments)
{
    queue_object *queue;
    PyObject *targets, *sources;
    if (!PyArg_ParseTuple(arguments, "O!O!O!", queue_type, &queue, &PyList_Type, &targets,
                          &PyList_Type, &sources))
        return NULL;
    Py_ssize_t count = PyList_Size(targets), i = 0;
    mc_batched_copy *copies = PyMem_Calloc((size_t)count, sizeof *copies);
    if (!copies) return PyErr_NoMemory();
    for (const buffer *to, *from; i < count; i++) {
        if (!(to = buffer_at(targets, i)) || !(from = buffer_at(sources, i))) break;
        copies[i] = (mc_batched_copy){to->data, from->data, buffer_bytes(from)};
    }
    PyObject *none =
        i < count ? NULL : none_or_raise(WITHOUT_GIL(copy_all(queue, copies, (size_t)count)));
    PyMem_Free(copies);
    return none;
}

PyMethodDef copy_functions[] = {
    {"overlap", overlap, METH_VARARGS, NULL}, {"copy_batch", copy_batch, METH_VARARGS, NULL}, {0}};

/* Whether arrays overlap, and copying between many in one launch. */
#include "call.h"

typedef struct {
    uintptr_t start, end;
    bool is_written;
} span;

static span span_of(const buffer *array, bool is_written)
{
    uintptr_t start = (uintptr_t)array->data;
    return (span){start, start + buffer_bytes(array), is_written};
}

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

static PyObject *overlap(UNUSED PyObject *module, PyObject *arguments)
{
    buffer *written, *read;
    if (!PyArg_ParseTuple(arguments, "O!O!", buffer_type, &written, buffer_type, &read))
        return NULL;
    return PyBool_FromLong(
        any_write_overlaps((span[]){span_of(written, true), span_of(read, false)}, 2));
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

typedef struct {
    call *call; /* from the first destination */
    size_t count, bytes;
    mc_batched_copy *copies;
    span *spans;   /* two for each copy, */
    buffer **held; /* as are these, which keep the memory alive */
} batch;

static bool add_arrays(batch *self, PyObject *target, PyObject *source)
{
    if (!self->call && !(self->call = call_begin(target))) return false;
    buffer *from = call_read(self->call, source);
    buffer *to = from ? call_write(self->call, target, from, from->dtype, "a destination") : NULL;
    if (!to) {
        Py_XDECREF(from);
        return false;
    }
    size_t i = self->count++;
    self->copies[i] = (mc_batched_copy){to->data, from->data, buffer_bytes(from)};
    self->spans[2 * i] = span_of(self->held[2 * i] = to, true);
    self->spans[2 * i + 1] = span_of(self->held[2 * i + 1] = from, false);
    self->bytes += buffer_bytes(from);
    return true;
}

static bool add_pair(batch *self, PyObject *sequence)
{
    PyObject *pair = PySequence_Tuple(sequence);
    if (!pair) return false;
    Py_ssize_t size = PyTuple_Size(pair);
    if (size != 2)
        PyErr_Format(PyExc_ValueError, "a copy is a destination and a source, not %zd items", size);
    bool added = size == 2 && add_arrays(self, PyTuple_GetItem(pair, 0), PyTuple_GetItem(pair, 1));
    Py_DECREF(pair);
    return added;
}

static PyObject *gather_and_copy(batch *self, PyObject *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_pair(self, PyTuple_GetItem(pairs, (Py_ssize_t)i))) return NULL;
    if (any_write_overlaps(self->spans, 2 * count))
        return PyErr_Format(PyExc_ValueError,
                            "a destination overlaps a source or another destination");
    const queue_object *queue = self->call->queue;
    return none_or_raise(WITHOUT_GIL_UNLESS(queue_is_brief(queue, self->bytes),
                                            copy_all(queue, self->copies, count)));
}

static PyObject *copy_batch(UNUSED PyObject *module, PyObject *pairs)
{
    Py_ssize_t size = PyTuple_Size(pairs);
    if (size <= 0) return size ? NULL : Py_NewRef(Py_None);
    size_t count = (size_t)size;
    batch self = {.copies = PyMem_Malloc(count * sizeof(mc_batched_copy)),
                  .spans = PyMem_Malloc(2 * count * sizeof(span)),
                  .held = PyMem_Malloc(2 * count * sizeof(buffer *))};
    PyObject *none = self.copies && self.spans && self.held ? gather_and_copy(&self, pairs, count)
                                                            : PyErr_NoMemory();
    for (size_t i = 0; i < 2 * self.count; i++)
        Py_DECREF(self.held[i]);
    Py_XDECREF(self.call);
    PyMem_Free(self.held);
    PyMem_Free(self.spans);
    PyMem_Free(self.copies);
    return none;
}

PyMethodDef copy_functions[] = {
    METHOD("overlap", overlap, METH_VARARGS), METHOD("copy_batch", copy_batch, METH_O), {0}};

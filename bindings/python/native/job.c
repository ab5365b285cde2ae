/* Makes a Python function of each algorithm: its arguments, its counts and the GIL. */
#include "job.h"

/* Up to here a call takes microseconds. */
#define BRIEF_ITEMS 4096

static bool read_array(PyObject *object, job_array *array)
{
    if (object == Py_None) return true;
    if (!is_of_type(object, buffer_type)) return false;
    const buffer *from = (buffer *)object;
    *array = (job_array){from->data, from->count, buffer_bytes(from), from->row_bytes,
                         from->dtype->type};
    return true;
}

enum { BY_EDGES, EVEN, EVEN_AND_OPEN };

/* A channel is its counts, its edges or its two bounds, and its kind. */
static bool read_channels(PyObject *list, job *self)
{
    self->channel_count = (size_t)PyList_Size(list);
    for (size_t i = 0; i < self->channel_count && i < MC_MAX_CHANNELS; i++) {
        buffer *counts;
        PyObject *bytes;
        int kind;
        PyObject *channel = PyList_GetItem(list, (Py_ssize_t)i);
        if (!channel || !PyArg_ParseTuple(channel, "O!Si", buffer_type, &counts, &bytes, &kind))
            return false;
        const char *levels = PyBytes_AsString(bytes), *upper = levels + PyBytes_Size(bytes) / 2;
        uint32_t is_open = kind == EVEN_AND_OPEN;
        self->channels[i] = (mc_bins){counts->count - is_open, levels, upper,
                                      kind == BY_EDGES ? levels : NULL, counts->data};
        self->open_channels |= is_open << i;
    }
    return true;
}

/* Refuses text with a zero byte, which would end it early. */
static bool read_body(PyObject *object, const char **body)
{
    if (object == Py_None) return true;
    if (!PyUnicode_Check(object)) {
        PyErr_Format(PyExc_TypeError, "a body is a str of C source, not %R", object);
        return false;
    }
    Py_ssize_t size;
    if (!(*body = PyUnicode_AsUTF8AndSize(object, &size))) return false;
    if (strlen(*body) == (size_t)size) return true;
    PyErr_SetString(PyExc_ValueError, "a body has a null character");
    return false;
}

static bool read_value(PyObject *object, const void **value)
{
    return object == Py_None || (*value = PyBytes_AsString(object));
}

static bool read_number(PyObject *object, size_t *number)
{
    *number = PyLong_AsSize_t(object);
    return *number != SIZE_MAX || !PyErr_Occurred();
}

/* Where the next argument of each kind goes. */
typedef struct {
    job *job;
    size_t arrays, bodies, values, numbers;
} reader;

static bool read_one(char letter, PyObject *object, reader *next)
{
    job *self = next->job;
    if (letter == 'a') return read_array(object, &self->arrays[next->arrays++]);
    if (letter == 'b') return read_body(object, &self->bodies[next->bodies++]);
    if (letter == 'v') return read_value(object, &self->values[next->values++]);
    if (letter == 'n') return read_number(object, &self->numbers[next->numbers++]);
    return read_channels(object, self);
}

/* Gives the closing bracket's place, or NULL. */
static const char *read_tuple(const char *letters, PyObject *tuple, reader *next)
{
    for (Py_ssize_t i = 0; *letters != ')'; letters++) {
        PyObject *item = PyTuple_GetItem(tuple, i++);
        if (!item || !read_one(*letters, item, next)) return NULL;
    }
    return letters;
}

static bool read_arguments(const algorithm *which, PyObject *const *arguments, Py_ssize_t count,
                           job *self)
{
    reader next = {.job = self};
    const char *letters = which->signature;
    Py_ssize_t i = 1;
    for (; *letters && i < count; letters++, i++)
        if (*letters == '(' ? !(letters = read_tuple(letters + 1, arguments[i], &next))
                            : !read_one(*letters, arguments[i], &next))
            return false;
    if (!*letters && i == count && Py_IS_TYPE(arguments[0], queue_type)) return true;
    PyErr_Format(PyExc_TypeError, "%s takes a Queue and %s", which->name, which->signature);
    return false;
}

static mc_status run_and_count(const algorithm *which, job *self, uint64_t *counts)
{
    size_t size = which->counts * sizeof *counts;
    TRY(mc_alloc(self->queue, size, (void **)&self->counts));
    mc_status status = which->run(self);
    if (status == MC_OK) status = mc_copy(self->queue, counts, self->counts, size);
    mc_free(self->queue, self->counts);
    return status;
}

static mc_status run(const algorithm *which, const queue_object *where, job *self, uint64_t *counts)
{
    TRY(queue_enter(where, &self->queue));
    self->counts = counts; /* which the native CPU can reach */
    mc_status status =
        which->counts && !where->on_host ? run_and_count(which, self, counts) : which->run(self);
    return queue_leave(where, self->queue, status);
}

static bool may_build(const algorithm *which, const job *self)
{
    return which->builds || self->bodies[0] || self->bodies[1];
}

static bool is_brief(const algorithm *which, const queue_object *where, const job *self)
{
    size_t items = 0;
    for (size_t i = 0; i < COUNT(self->arrays); i++)
        items |= self->arrays[i].count;
    for (size_t i = 0; i < self->channel_count && i < MC_MAX_CHANNELS; i++)
        items |= self->channels[i].bins;
    return where->on_host && items < BRIEF_ITEMS && !may_build(which, self);
}

static PyObject *call(PyObject *index, PyObject *const *arguments, Py_ssize_t count)
{
    const algorithm *which = &algorithms[PyLong_AsSize_t(index)];
    mc_bins channels[MC_MAX_CHANNELS];
    job self = {.channels = channels};
    if (!read_arguments(which, arguments, count, &self)) return NULL;
    const queue_object *where = (queue_object *)arguments[0];

    uint64_t counts[2] = {0};
    mc_status status =
        WITHOUT_GIL_UNLESS(is_brief(which, where, &self), run(which, where, &self, counts));
    if (status != MC_OK || !which->counts) return none_or_raise(status);
    if (which->if_none && counts[0] == self.arrays[0].count)
        return PyErr_Format(PyExc_ValueError, "%s", which->if_none);
    return which->counts == 1 ? PyLong_FromSize_t(counts[0])
                              : Py_BuildValue("kk", counts[0], counts[1]);
}

bool add_algorithms(PyObject *module)
{
    static PyMethodDef definitions[32];
    bool added = true;
    for (size_t i = 0; added && i < COUNT(definitions) && algorithms[i].name; i++) {
        definitions[i] = (PyMethodDef)METHOD(algorithms[i].name, call, METH_FASTCALL);
        PyObject *index = PyLong_FromSize_t(i);
        PyObject *function = index ? PyCFunction_New(&definitions[i], index) : NULL;
        added = PyModule_AddObjectRef(module, algorithms[i].name, function) == 0;
        Py_XDECREF(function);
        Py_XDECREF(index);
    }
    return added;
}

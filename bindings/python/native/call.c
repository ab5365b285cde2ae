/* Call: the arrays of one algorithm's call, and the checks that they suit it. Plain NumPy arrays
 * are read and made here. All others are left to a Site, which _site.py defines. */
#include "numpy_array.h"

#include <structmember.h>

typedef struct {
    PyObject base;
    PyObject *first;
    queue_object *queue;
    PyObject *site; /* NULL until it is needed */
} call;

static PyTypeObject *call_type;

static bool is_numpy(const call *self)
{
    return Py_IS_TYPE(self->first, ndarray_type);
}

/* Borrowed. */
static PyObject *site_of(call *self)
{
    static PyObject *module;
    if (!module && !(module = PyImport_ImportModule("mc_runtime._site"))) return NULL;
    if (!self->site) self->site = PyObject_CallMethod(module, "Site", "(O)", self->first);
    return self->site;
}

#define ASK_SITE(self, ...) (site_of(self) ? PyObject_CallMethod((self)->site, __VA_ARGS__) : NULL)

static bool find_queue(call *self)
{
    if (is_numpy(self) && (self->queue = queue_recall())) return true;
    if (site_of(self)) self->queue = (queue_object *)PyObject_GetAttrString(self->site, "queue");
    if (self->queue && is_numpy(self)) queue_remember(self->queue);
    return self->queue != NULL;
}

static PyObject *begin(UNUSED PyObject *module, PyObject *first)
{
    call *self = PyObject_New(call, call_type);
    if (!self) return NULL;
    *self = (call){self->base, Py_NewRef(first), NULL, NULL};
    if (!find_queue(self)) Py_CLEAR(self);
    return (PyObject *)self;
}

static void destroy(call *self)
{
    Py_XDECREF(self->site);
    Py_XDECREF(self->queue);
    Py_DECREF(self->first);
    free_instance(&self->base);
}

/* Inputs */

static buffer *read_any(call *self, PyObject *array)
{
    const dtype *type = is_numpy(self) ? ndarray_plain_type(array) : NULL;
    return type ? ndarray_borrow(array, type) : (buffer *)ASK_SITE(self, "read", "(O)", array);
}

#define REFUSE(input, ...) (PyErr_Format(__VA_ARGS__), Py_DECREF(input), NULL)

static buffer *refuse_shape(buffer *input, const char *format, Py_ssize_t length)
{
    PyObject *shape = buffer_shape(input);
    if (shape) PyErr_Format(PyExc_ValueError, format, length, shape);
    Py_XDECREF(shape);
    Py_DECREF(input);
    return NULL;
}

static buffer *read_numbers(call *self, PyObject *array)
{
    buffer *input = read_any(self, array);
    if (!input || input->dtype->type != NOT_A_NUMBER_TYPE) return input;
    return REFUSE(input, PyExc_TypeError, "%s can be moved, but not computed with",
                  input->dtype->text);
}

static buffer *read_vector(call *self, PyObject *array)
{
    buffer *input = read_numbers(self, array);
    if (!input || Py_SIZE(input) == 1) return input;
    return refuse_shape(input, "an array of %zd dimension is needed, not of shape %R", 1);
}

static buffer *read_flags(call *self, PyObject *array)
{
    buffer *input = read_vector(self, array);
    if (!input || input->dtype->type == MC_U8) return input;
    return REFUSE(input, PyExc_TypeError, "flags are bool or uint8, not %s", input->dtype->text);
}

static bool takes(Py_ssize_t count, Py_ssize_t least, Py_ssize_t most)
{
    if (count < least || count > most) PyErr_SetString(PyExc_TypeError, "wrong argument count");
    return least <= count && count <= most;
}

/* For the arguments of an array and the Buffer that it goes with, whose first size it gives. */
static Py_ssize_t partner_length(PyObject *const *arguments, Py_ssize_t count)
{
    if (count == 2 && Py_IS_TYPE(arguments[1], buffer_type) && Py_SIZE(arguments[1]))
        return ((buffer *)arguments[1])->shape[0];
    PyErr_SetString(PyExc_TypeError, "an array and a Buffer with rows are needed");
    return -1;
}

static buffer *read_column(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    Py_ssize_t length = partner_length(arguments, count);
    buffer *input = length < 0 ? NULL : read_vector(self, arguments[0]);
    if (!input || input->shape[0] == length) return input;
    return refuse_shape(input, "an array of %zd items is needed, not of shape %R", length);
}

static buffer *read_rows(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    Py_ssize_t length = partner_length(arguments, count);
    buffer *input = length < 0 ? NULL : read_any(self, arguments[0]);
    if (!input || (Py_SIZE(input) && input->shape[0] == length)) return input;
    return refuse_shape(input, "an array of %zd rows is needed, not of shape %R", length);
}

static bool rises_within(const uint64_t *offsets, size_t count, uint64_t end)
{
    bool falls = offsets[count - 1] > end;
    for (size_t i = 1; i < count; i++)
        falls |= offsets[i - 1] > offsets[i];
    return !falls;
}

static buffer *read_offsets(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    Py_ssize_t length = partner_length(arguments, count);
    buffer *input = length < 0 ? NULL : read_vector(self, arguments[0]);
    if (!input) return NULL;
    if (input->dtype->type != MC_I64 && input->dtype->type != MC_U64)
        return REFUSE(input, PyExc_TypeError, "offsets are int64 or uint64, not %s",
                      input->dtype->text);
    if (!input->count)
        return REFUSE(input, PyExc_ValueError,
                      "offsets has one item more than there are segments, so at least one");
    /* On a GPU, looking would mean waiting. Bad offsets touch nothing outside the arrays there. */
    if (self->queue->on_host && !rises_within(input->data, input->count, (uint64_t)length))
        return REFUSE(input, PyExc_ValueError, "offsets must not fall, and must lie from 0 to %zd",
                      length);
    return input;
}

/* Results */

static bool suits(const buffer *memory, const buffer *model)
{
    size_t shape_bytes = (size_t)model->base.ob_size * sizeof *model->shape;
    return !memory->read_only && memory->base.ob_size == model->base.ob_size &&
           memcmp(memory->shape, model->shape, shape_bytes) == 0;
}

/* `out` or a new array, of the model's shape, and its memory. The Site also words the refusals. */
static PyObject *output_for(call *self, const buffer *model, const dtype *type, PyObject *out)
{
    bool is_new = out == Py_None;
    if (is_numpy(self) && (is_new ? ndarray_has_type(type) : ndarray_plain_type(out) == type)) {
        PyObject *array =
            is_new ? ndarray_create(type, model->shape, model->base.ob_size) : Py_NewRef(out);
        buffer *memory = array ? ndarray_borrow(array, type) : NULL;
        PyObject *pair =
            memory && (is_new || suits(memory, model)) ? PyTuple_Pack(2, array, memory) : NULL;
        Py_XDECREF(memory);
        Py_XDECREF(array);
        if (pair || PyErr_Occurred()) return pair;
    }
    return ASK_SITE(self, "output", "NOO", buffer_shape(model), type->name, out);
}

static PyObject *output_like(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    if (!takes(count, 1, 3)) return NULL;
    if (!Py_IS_TYPE(arguments[0], buffer_type)) return PyErr_Format(PyExc_TypeError, "no Buffer");
    const buffer *model = (buffer *)arguments[0];
    const dtype *type = count == 3 ? dtype_from_name(arguments[2]) : model->dtype;
    return type ? output_for(self, model, type, count > 1 ? arguments[1] : Py_None) : NULL;
}

static PyObject *output(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    buffer *model = takes(count, 2, 2) ? buffer_describe(arguments[0], arguments[1]) : NULL;
    PyObject *pair = model ? output_for(self, model, model->dtype, Py_None) : NULL;
    Py_XDECREF(model);
    return pair;
}

static PyObject *result(call *self, PyObject *array)
{
    return is_numpy(self) ? ndarray_or_scalar(array) : ASK_SITE(self, "result", "(O)", array);
}

static PyObject *first_rows(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    if (!takes(count, 2, 2)) return NULL;
    PyObject *array = arguments[0];
    if (!is_numpy(self)) return ASK_SITE(self, "first_rows", "OO", array, arguments[1]);
    Py_ssize_t rows = PyLong_AsSsize_t(arguments[1]);
    return rows != -1 && ndarray_shorten(array, rows) ? Py_NewRef(array) : NULL;
}

#define METHOD(name, function, flags) \
    { \
        name, (PyCFunction)(void (*)(void))(function), flags, NULL \
    }

static PyMethodDef methods[] = {METHOD("read", read_any, METH_O),
                                METHOD("numbers", read_numbers, METH_O),
                                METHOD("vector", read_vector, METH_O),
                                METHOD("flags", read_flags, METH_O),
                                METHOD("column", read_column, METH_FASTCALL),
                                METHOD("rows", read_rows, METH_FASTCALL),
                                METHOD("offsets", read_offsets, METH_FASTCALL),
                                METHOD("output", output, METH_FASTCALL),
                                METHOD("output_like", output_like, METH_FASTCALL),
                                METHOD("result", result, METH_O),
                                METHOD("first_rows", first_rows, METH_FASTCALL),
                                {0}};

static PyMemberDef members[] = {{"queue", T_OBJECT_EX, offsetof(call, queue), READONLY, NULL}, {0}};

bool add_call(PyObject *module)
{
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"mc_runtime._native.Call", sizeof(call), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    static PyMethodDef functions[] = {{"begin", begin, METH_O, NULL}, {0}};
    return add_type(module, &spec, &call_type) && PyModule_AddFunctions(module, functions) == 0;
}

/* NumPy's arrays and the package's own are read and made here. All others are left to a Site, which
 * _site.py defines. */
#include "call.h"

#include <structmember.h>

#include "array.h"
#include "numpy_array.h"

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

#define ASK_SITE_FOR_BUFFER(...) ((buffer *)only_of_type(ASK_SITE(__VA_ARGS__), buffer_type))

static queue_object *find_queue(call *self)
{
    if (Py_IS_TYPE(self->first, array_type))
        return (self->device = array_device(self->first)) ? own_queue_of(self->device) : NULL;
    queue_object *recalled = is_numpy(self) ? queue_recall(NULL) : NULL;
    if (recalled || !site_of(self)) return recalled;
    if (!is_numpy(self)) return (queue_object *)PyObject_GetAttrString(self->site, "queue");
    PyObject *host = PyObject_GetAttrString(self->site, "device");
    queue_object *queue = host ? own_queue_of(host) : NULL;
    Py_XDECREF(host);
    return queue;
}

call *call_begin(PyObject *first)
{
    call *self = PyObject_New(call, call_type);
    if (!self) return NULL;
    *self = (call){self->base, .first = Py_NewRef(first)};
    if (!(self->queue = find_queue(self))) Py_CLEAR(self);
    return self;
}

static PyObject *begin(UNUSED PyObject *module, PyObject *first)
{
    return (PyObject *)call_begin(first);
}

static void destroy(call *self)
{
    Py_XDECREF(self->site);
    Py_XDECREF(self->device);
    Py_XDECREF(self->queue);
    Py_DECREF(self->first);
    free_instance(&self->base);
}

/* Inputs */

static bool is_own_on_device(const call *self, PyObject *array)
{
    if (!self->device || !Py_IS_TYPE(array, array_type)) return false;
    PyObject *device = array_device(array);
    if (!device) PyErr_Clear(); /* the Site meets that again */
    Py_XDECREF(device);
    return device == self->device;
}

buffer *call_read(call *self, PyObject *array)
{
    const dtype *type = self->queue->on_host ? ndarray_item_type(array) : NULL;
    if (type) return ndarray_borrow(array, type);
    if (is_own_on_device(self, array)) return array_buffer(array);
    return ASK_SITE_FOR_BUFFER(self, "read", "(O)", array);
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
    buffer *input = call_read(self, array);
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
    buffer *input = length < 0 ? NULL : call_read(self, arguments[0]);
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

static buffer *borrow_writable(call *self, PyObject *array, const char *role)
{
    const dtype *type = self->queue->on_host ? ndarray_item_type(array) : NULL;
    if (!type && is_own_on_device(self, array)) return array_buffer(array);
    if (!type) return ASK_SITE_FOR_BUFFER(self, "writable", "Os", array, role);
    if (!ndarray_is_plain(array)) {
        PyErr_Format(PyExc_BufferError,
                     "%s must be contiguous in C order, aligned, and in the machine's byte order",
                     role);
        return NULL;
    }
    buffer *memory = ndarray_borrow(array, type);
    if (!memory || !memory->read_only) return memory;
    return REFUSE(memory, PyExc_ValueError, "%s is read-only", role);
}

static bool same_shape(const buffer *first, const buffer *second)
{
    return first->base.ob_size == second->base.ob_size &&
           memcmp(first->shape, second->shape, (size_t)first->base.ob_size * sizeof(int64_t)) == 0;
}

buffer *call_write(call *self, PyObject *array, const buffer *model, const dtype *type,
                   const char *role)
{
    buffer *memory = borrow_writable(self, array, role);
    if (!memory || (memory->dtype == type && same_shape(memory, model))) return memory;
    PyObject *wanted = buffer_shape(model), *given = wanted ? buffer_shape(memory) : NULL;
    if (given)
        PyErr_Format(PyExc_ValueError, "%s must be %s of shape %R, not %s of shape %R", role,
                     type->text, wanted, memory->dtype->text, given);
    Py_XDECREF(given);
    Py_XDECREF(wanted);
    Py_DECREF(memory);
    return NULL;
}

/* Takes both over, and either may be NULL after a failure. */
static PyObject *pair_of(PyObject *array, buffer *memory)
{
    PyObject *pair = array && memory ? PyTuple_Pack(2, array, memory) : NULL;
    Py_XDECREF(memory);
    Py_XDECREF(array);
    return pair;
}

/* `out` or a new array, of the model's shape, and its memory. */
static PyObject *output_for(call *self, const buffer *model, const dtype *type, PyObject *out)
{
    if (out != Py_None) return pair_of(Py_NewRef(out), call_write(self, out, model, type, "out"));
    Py_ssize_t dimensions = model->base.ob_size;
    if (is_numpy(self) && ndarray_has_type(type)) {
        PyObject *array = ndarray_create(type, model->shape, dimensions);
        return pair_of(array, array ? ndarray_borrow(array, type) : NULL);
    }
    if (!self->device) return ASK_SITE(self, "output", "NO", buffer_shape(model), type->name);
    buffer *block = buffer_allocate(buffer_create(type, model->shape, dimensions), self->queue);
    return pair_of(block ? array_around(block, self->device) : NULL, block);
}

static PyObject *output_like(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    if (!takes(count, 1, 3) || !is_of_type(arguments[0], buffer_type)) return NULL;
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
    if (self->device) return Py_NewRef(array);
    return is_numpy(self) ? ndarray_or_scalar(array) : ASK_SITE(self, "result", "(O)", array);
}

static PyObject *first_rows_of_own(call *self, PyObject *array, Py_ssize_t rows)
{
    buffer *all = array_buffer(array);
    if (!all) return NULL;
    PyObject *kept =
        all->shape[0] == rows ? Py_NewRef(array) : array_copy(self->device, all, self->queue, rows);
    Py_DECREF(all);
    return kept;
}

static PyObject *first_rows(call *self, PyObject *const *arguments, Py_ssize_t count)
{
    Py_ssize_t rows = takes(count, 2, 2) ? PyLong_AsSsize_t(arguments[1]) : -1;
    if (rows == -1) return NULL;
    PyObject *array = arguments[0];
    if (self->device) return first_rows_of_own(self, array, rows);
    if (!is_numpy(self)) return ASK_SITE(self, "first_rows", "On", array, rows);
    return ndarray_shorten(array, rows) ? Py_NewRef(array) : NULL;
}

static PyMethodDef methods[] = {METHOD("read", call_read, METH_O),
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

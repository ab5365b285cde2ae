#include "buffer.h"

PyObject *raise_status(mc_status status)
{
    /* The text first: Python code may run a destructor that fails too. Logs may hold any bytes. */
    const char *text = mc_last_error();
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    PyObject *errors = message ? PyImport_ImportModule("mc_runtime._errors") : NULL;
    PyObject *type = errors ? PyObject_CallMethod(errors, "for_status", "i", status) : NULL;
    if (type) PyErr_SetObject(type, message);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

PyObject *none_or_raise(mc_status status)
{
    return status == MC_OK ? Py_NewRef(Py_None) : raise_status(status);
}

bool takes(Py_ssize_t count, Py_ssize_t least, Py_ssize_t most)
{
    if (count < least || count > most) PyErr_SetString(PyExc_TypeError, "wrong argument count");
    return least <= count && count <= most;
}

bool is_of_type(PyObject *object, PyTypeObject *type)
{
    if (Py_IS_TYPE(object, type)) return true;
    PyErr_Format(PyExc_TypeError, "%R is no %R", object, type);
    return false;
}

void *only_of_type(PyObject *object, PyTypeObject *type)
{
    if (object && !is_of_type(object, type)) Py_CLEAR(object);
    return object;
}

int to_address(PyObject *number, void *address)
{
    void *value = PyLong_AsVoidPtr(number);
    memcpy(address, &value, sizeof value);
    return value || !PyErr_Occurred();
}

void free_instance(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

static bool fill(PyObject *module)
{
    PyMethodDef *lists[] = {device_functions, buffer_functions,  dlpack_functions,
                            numpy_functions,  ndarray_functions, array_functions,
                            copy_functions,   torch_functions,   NULL};
    for (PyMethodDef **list = lists; *list; list++)
        if (PyModule_AddFunctions(module, *list) != 0) return false;
    return add_type(module, &queue_spec, &queue_type) &&
           add_type(module, &buffer_spec, &buffer_type) && name_dtypes() && add_call(module) &&
           add_algorithms(module) &&
           PyModule_AddStringConstant(module, "version", mc_version()) == 0;
}

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "mc_runtime._native",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module)) Py_CLEAR(module);
    return module;
}

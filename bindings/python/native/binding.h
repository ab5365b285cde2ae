/* mc_runtime._native: what the package cannot do in Python, or not fast enough. _native.pyi
 * describes it. Devices and pools live as long as the process, and cross as plain addresses. */
#ifndef BINDING_H
#define BINDING_H

#include <Python.h>

#include <mc/mc.h>

/* A module built with 3.13's headers must run on 3.10. That rules out these, which then leave out
 * the reference, and the argument formats with #. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE

#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define TRY(call) \
    do { \
        mc_status status_ = (call); \
        if (status_ != MC_OK) return status_; \
    } while (0)

#define WITHOUT_GIL(call) \
    ({ \
        PyThreadState *thread_ = PyEval_SaveThread(); \
        mc_status result_ = (call); \
        PyEval_RestoreThread(thread_); \
        result_; \
    })

/* Getting the GIL back can take milliseconds, so work of microseconds keeps it. */
#define WITHOUT_GIL_UNLESS(brief, call) ((brief) ? (call) : WITHOUT_GIL(call))

#define METHOD(name, function, flags) \
    { \
        name, (PyCFunction)(void (*)(void))(function), flags, NULL \
    }

/* These raise TypeError where they give false. */
bool takes(Py_ssize_t count, Py_ssize_t least, Py_ssize_t most);
bool is_of_type(PyObject *object, PyTypeObject *type);

/* Passes a new reference or NULL on, but drops one of another type and raises TypeError. */
void *only_of_type(PyObject *object, PyTypeObject *type);

/* Raises the status's exception with mc_last_error(), and gives NULL. */
PyObject *raise_status(mc_status status);
PyObject *none_or_raise(mc_status status);

/* A converter for "O&", from an int to a pointer. */
int to_address(PyObject *number, void *address);

/* The last step of a tp_dealloc. */
void free_instance(PyObject *self);

extern PyMethodDef device_functions[], buffer_functions[], dlpack_functions[], numpy_functions[],
    ndarray_functions[], array_functions[], copy_functions[], torch_functions[];
bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type);
bool add_call(PyObject *module);
bool add_algorithms(PyObject *module);

#endif

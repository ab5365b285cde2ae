/* Devices and pools. Any of these calls may start a driver or wait for one. */
#include "binding.h"

static PyObject *address_or_raise(mc_status status, void *address)
{
    return status == MC_OK ? PyLong_FromVoidPtr(address) : raise_status(status);
}

static PyObject *number_or_raise(mc_status status, uint64_t number)
{
    return status == MC_OK ? PyLong_FromUnsignedLongLong(number) : raise_status(status);
}

static PyObject *device_list(UNUSED PyObject *module, UNUSED PyObject *nothing)
{
    size_t count;
    mc_status status = WITHOUT_GIL(mc_device_list(NULL, 0, &count));
    if (status != MC_OK) return raise_status(status);
    mc_device *devices[count + 1];
    mc_device_list(devices, count, &count);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *device = PyLong_FromVoidPtr(devices[i]);
        if (!device || PyList_SetItem(list, (Py_ssize_t)i, device) != 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *device_default(UNUSED PyObject *module, UNUSED PyObject *nothing)
{
    mc_device *device;
    mc_status status = WITHOUT_GIL(mc_device_default(&device));
    return address_or_raise(status, device);
}

static PyObject *device_find(UNUSED PyObject *module, PyObject *arguments)
{
    const char *adapter;
    int ordinal;
    if (!PyArg_ParseTuple(arguments, "si", &adapter, &ordinal)) return NULL;
    mc_device *device;
    mc_status status = WITHOUT_GIL(mc_device_find(adapter, ordinal, &device));
    return address_or_raise(status, device);
}

static PyObject *device_names(UNUSED PyObject *module, PyObject *handle)
{
    mc_device *device;
    if (!to_address(handle, &device)) return NULL;
    return Py_BuildValue("ss", mc_device_adapter(device), mc_device_name(device));
}

static PyObject *device_get(UNUSED PyObject *module, PyObject *arguments)
{
    mc_device *device;
    int key;
    if (!PyArg_ParseTuple(arguments, "O&i", to_address, &device, &key)) return NULL;
    uint64_t value = 0;
    mc_status status = WITHOUT_GIL(mc_device_get(device, key, &value));
    return number_or_raise(status, value);
}

static PyObject *pool_default(UNUSED PyObject *module, PyObject *handle)
{
    mc_device *device;
    if (!to_address(handle, &device)) return NULL;
    mc_pool *pool = NULL;
    mc_status status = WITHOUT_GIL(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    return address_or_raise(status, pool);
}

static PyObject *pool_get(UNUSED PyObject *module, PyObject *arguments)
{
    mc_pool *pool;
    int key;
    if (!PyArg_ParseTuple(arguments, "O&i", to_address, &pool, &key)) return NULL;
    uint64_t value = 0;
    mc_status status = WITHOUT_GIL(mc_pool_get(pool, key, &value));
    return number_or_raise(status, value);
}

static PyObject *pool_set(UNUSED PyObject *module, PyObject *arguments)
{
    mc_pool *pool;
    int key;
    unsigned long long value;
    if (!PyArg_ParseTuple(arguments, "O&iK", to_address, &pool, &key, &value)) return NULL;
    return none_or_raise(WITHOUT_GIL(mc_pool_set(pool, key, value)));
}

static PyObject *resize_pool(mc_status (*resize)(mc_pool *, size_t), PyObject *arguments)
{
    mc_pool *pool;
    unsigned long long size;
    if (!PyArg_ParseTuple(arguments, "O&K", to_address, &pool, &size)) return NULL;
    return none_or_raise(WITHOUT_GIL(resize(pool, size)));
}

static PyObject *pool_trim(UNUSED PyObject *module, PyObject *arguments)
{
    return resize_pool(mc_pool_trim, arguments);
}

static PyObject *pool_reserve(UNUSED PyObject *module, PyObject *arguments)
{
    return resize_pool(mc_pool_reserve, arguments);
}

PyMethodDef device_functions[] = {{"device_list", device_list, METH_NOARGS, NULL},
                                  {"device_default", device_default, METH_NOARGS, NULL},
                                  {"device_find", device_find, METH_VARARGS, NULL},
                                  {"device_names", device_names, METH_O, NULL},
                                  {"device_get", device_get, METH_VARARGS, NULL},
                                  {"pool_default", pool_default, METH_O, NULL},
                                  {"pool_get", pool_get, METH_VARARGS, NULL},
                                  {"pool_set", pool_set, METH_VARARGS, NULL},
                                  {"pool_trim", pool_trim, METH_VARARGS, NULL},
                                  {"pool_reserve", pool_reserve, METH_VARARGS, NULL},
                                  {0}};

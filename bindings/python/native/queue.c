#include "queue.h"

#include <dlfcn.h>
#include <pthread.h>

PyTypeObject *queue_type;

/* Under the GIL. */
static queue_object *remembered;
static const PyObject *remembered_device;
static pthread_t remembered_for;

void queue_remember(queue_object *self, const PyObject *device)
{
    remembered = self;
    remembered_device = device;
    remembered_for = pthread_self();
}

static queue_object *of_this_thread(void)
{
    return pthread_equal(remembered_for, pthread_self()) ? remembered : NULL;
}

queue_object *queue_recall(const PyObject *device)
{
    queue_object *self = !device || device == remembered_device ? of_this_thread() : NULL;
    Py_XINCREF(self);
    return self;
}

bool queue_is_brief(const queue_object *self, size_t bytes)
{
    enum { BRIEF_BYTES = 64 << 10 };
    return bytes <= BRIEF_BYTES && self == of_this_thread();
}

mc_status queue_enter(const queue_object *self, mc_queue **queue)
{
    *queue = self->own;
    return self->own ? MC_OK : mc_queue_enter(self->device, self->stream, queue);
}

mc_status queue_leave(const queue_object *self, mc_queue *queue, mc_status status)
{
    mc_status left = self->own ? mc_queue_wait(queue) : mc_queue_leave(queue);
    return status == MC_OK ? left : status;
}

mc_status queue_copy(const queue_object *self, void *to, const void *from, size_t size)
{
    mc_queue *queue;
    TRY(queue_enter(self, &queue));
    return queue_leave(self, queue, mc_copy(queue, to, from, size));
}

static struct {
    int (*push)(void *context);
    int (*synchronize)(void);
    int (*pop)(void **context);
} driver;

static void find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return;
    driver.push = (int (*)(void *))dlsym(library, "cuCtxPushCurrent_v2");
    driver.synchronize = (int (*)(void))dlsym(library, "cuCtxSynchronize");
    driver.pop = (int (*)(void **))dlsym(library, "cuCtxPopCurrent_v2");
}

void wait_for_all_streams(mc_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    void *context;
    if (!driver.push || mc_device_native(device, &context, NULL) != MC_OK || driver.push(context))
        return;
    driver.synchronize();
    driver.pop(&context);
}

static mc_status create_own(queue_object *self)
{
    TRY(mc_queue_create(self->device, &self->own));
    bool has_stream = strcmp(mc_device_adapter(self->device), "cuda") == 0;
    return has_stream ? mc_queue_native(self->own, &self->stream) : MC_OK;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, UNUSED PyObject *keywords)
{
    mc_device *device;
    void *stream = NULL;
    PyObject *keeper = NULL;
    if (!PyArg_ParseTuple(arguments, "O&|O&O", to_address, &device, to_address, &stream, &keeper))
        return NULL;
    queue_object *self = (queue_object *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    self->device = device;
    self->stream = stream;
    self->keeper = Py_XNewRef(keeper);
    self->on_host = strcmp(mc_device_adapter(device), "native_cpu") == 0;
    mc_status status = PyTuple_Size(arguments) == 1 ? WITHOUT_GIL(create_own(self)) : MC_OK;
    if (status == MC_OK) return &self->base;
    raise_status(status);
    Py_DECREF(self);
    return NULL;
}

static void destroy(queue_object *self)
{
    if (self == remembered) remembered = NULL;
    mc_queue_destroy(self->own);
    Py_XDECREF(self->keeper);
    free_instance(&self->base);
}

static PyObject *get_stream(PyObject *self, UNUSED void *closure)
{
    return PyLong_FromVoidPtr(((queue_object *)self)->stream);
}

static PyObject *get_on_host(PyObject *self, UNUSED void *closure)
{
    return PyBool_FromLong(((queue_object *)self)->on_host);
}

static PyGetSetDef attributes[] = {
    {.name = "stream", .get = get_stream}, {.name = "on_host", .get = get_on_host}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_getset, attributes}, {0}};

PyType_Spec queue_spec = {"mc_runtime._native.Queue", sizeof(queue_object), 0, Py_TPFLAGS_DEFAULT,
                          slots};

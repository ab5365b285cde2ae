/* Calls through the Itanium C++ ABI, to functions found in the PyTorch
 * that is running. So one wheel serves every release, and needs neither its headers nor C++. */
#include "torch_c10.h"

#include <dlfcn.h>

#define STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"

/* Several times the size of c10::Error and of std::string. */
#define ERROR_ROOM 2048
#define STRING_ROOM 128

typedef struct {
    const char *function, *file;
    uint32_t line;
} source_location;

/* c10::cuda::CUDAStream. The id of an external stream is its handle. */
typedef struct {
    int8_t device_type, ordinal;
    int64_t id;
} c10_stream;

typedef void cxx_destructor(void *self);

static struct {
    void (*construct_string)(void *self, const char *text, const void *allocator);
    cxx_destructor *destroy_string;
    void (*construct_error)(void *self, source_location where, void *message);
    void *error_type, *out_of_memory_type; /* the second adds no member to the first */
    void *(*allocate_exception)(size_t size);
    void (*throw_exception)(void *exception, void *type, cxx_destructor *destroy);
    c10_stream (*current_stream)(int8_t ordinal);
    void *(*handle_of)(const c10_stream *self);
} cxx;

static const struct {
    const char *name;
    void *slot;
} symbols[] = {{"_Z" STRING "C1EPKcRKS3_", &cxx.construct_string},
               {"_Z" STRING "D1Ev", &cxx.destroy_string},
               {"_ZN3c105ErrorC1ENS_14SourceLocationE" STRING "E", &cxx.construct_error},
               {"_ZTIN3c105ErrorE", &cxx.error_type},
               {"_ZTIN3c1016OutOfMemoryErrorE", &cxx.out_of_memory_type},
               {"__cxa_allocate_exception", &cxx.allocate_exception},
               {"__cxa_throw", &cxx.throw_exception},
               {"_ZN3c104cuda20getCurrentCUDAStreamEa", &cxx.current_stream},
               {"_ZNK3c104cuda10CUDAStream6streamEv", &cxx.handle_of}};

void torch_throw(mc_status status, const char *cause)
{
    char text[2048];
    bool exhausted = status == MC_ERROR_OUT_OF_MEMORY;
    /* Libraries that search for a batch size recognise the error by these words. */
    snprintf(text, sizeof text, "%s%s", exhausted ? "CUDA out of memory. " : "", cause);

    _Alignas(max_align_t) char message[STRING_ROOM];
    cxx.construct_string(message, text, &(char){0});
    void *error = cxx.allocate_exception(ERROR_ROOM);
    cxx.construct_error(error, (source_location){"mc_runtime", "mc_runtime", 0}, message);
    cxx.destroy_string(message);
    cxx_destructor *destroy =
        **(cxx_destructor ***)error; /* std::exception's first virtual function */
    cxx.throw_exception(error, exhausted ? cxx.out_of_memory_type : cxx.error_type, destroy);
    __builtin_unreachable();
}

bool torch_owns_current(int ordinal, void *handle)
{
    c10_stream current = cxx.current_stream((int8_t)ordinal);
    return current.id != (intptr_t)handle && cxx.handle_of(&current) == handle;
}

static PyObject *find_c10(UNUSED PyObject *module, UNUSED PyObject *nothing)
{
    void *library = dlopen("libc10_cuda.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return PyUnicode_FromString("libc10_cuda.so");
    for (size_t i = 0; i < COUNT(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address) return PyUnicode_FromString(symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return Py_NewRef(Py_None);
}

PyMethodDef torch_functions[] = {{"find_c10", find_c10, METH_NOARGS, NULL}, {0}};

#include "beside.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static test_functions functions;

static void open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    PFN_cuGetProcAddress_v12000 look_up = dlsym(library, "cuGetProcAddress_v2");
    cr_assert_not_null(look_up);
#define RESOLVE(name, version) \
    look_up("cu" #name, (void **)&functions.name, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
    TEST_FUNCTIONS(RESOLVE)
    cr_assert_eq(functions.Init(0), CUDA_SUCCESS);
}

const test_functions *driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    return &functions;
}

void open_beside(void)
{
    open_device();
    DRIVER(CtxSetCurrent, context_of(device));
}

mc_device *second_device(void)
{
    mc_device *second;
    if (mc_device_find("cuda", 1, &second) != MC_OK) {
        cr_assert_not(simulated(), "the doubles have two devices");
        cr_skip_test("needs two GPUs");
    }
    return second;
}

CUcontext context_of(mc_device *owner)
{
    void *context;
    OK(mc_device_native(owner, &context, NULL));
    return context;
}

CUcontext current_context(void)
{
    CUcontext context;
    DRIVER(CtxGetCurrent, &context);
    return context;
}

CUstream stream_of(mc_queue *owner)
{
    void *stream;
    OK(mc_queue_native(owner, &stream));
    return stream;
}

int ordinal_of_memory(const void *ptr)
{
    int ordinal = -1;
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
    void *answer = &ordinal;
    DRIVER(PointerGetAttributes, 1, &question, &answer, device_address(ptr));
    return ordinal;
}

static void CUDA_CB doze(void *unused)
{
    (void)unused;
    usleep(30000);
}

void delay(CUstream stream)
{
    DRIVER(LaunchHostFunc, stream, doze, NULL);
}

void fill_bytes(mc_queue *on, void *to, uint8_t value, size_t size)
{
    OK(mc_fill(on, to, &value, 1, size));
}

void expect_bytes(mc_queue *on, const void *from, uint8_t value, size_t size)
{
    uint8_t *bytes = malloc(size);
    cr_assert_not_null(bytes);
    OK(mc_copy(on, bytes, from, size));
    size_t right = 0;
    while (right < size && bytes[right] == value)
        right++;
    cr_assert_eq(right, size, "byte %zu is %d, not %d", right, bytes[right], value);
    free(bytes);
}

void run_on_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, body, argument), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
}

void begin_capture(CUstream stream)
{
    DRIVER(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUgraphExec end_capture(CUstream stream)
{
    CUgraph graph;
    CUgraphExec executable;
    DRIVER(StreamEndCapture, stream, &graph);
    DRIVER(GraphInstantiateWithFlags, &executable, graph, 0);
    DRIVER(GraphDestroy, graph);
    return executable;
}

void run_and_destroy(CUgraphExec executable, CUstream stream)
{
    DRIVER(GraphLaunch, executable, stream);
    DRIVER(StreamSynchronize, stream);
    DRIVER(GraphExecDestroy, executable);
}

/* The driver API, used beside ours as an application would. These tests run unchanged on the
 * doubles and on a GPU. They start with nothing opened, so that each decides what comes first. */
#ifndef CUDA_TESTS_BESIDE_H
#define CUDA_TESTS_BESIDE_H

#include "driver.h"
#include "fixture.h"

#define TEST_FUNCTIONS(X) \
    DRIVER_FUNCTIONS(X) \
    X(CtxCreate, 3020) \
    X(CtxDestroy, 4000) \
    X(CtxSetCurrent, 4000) \
    X(CtxSynchronize, 2000) \
    X(LaunchHostFunc, 10000) \
    X(StreamBeginCapture, 10010) \
    X(StreamEndCapture, 10000) \
    X(GraphInstantiateWithFlags, 11040) \
    X(GraphLaunch, 10000) \
    X(GraphExecDestroy, 10000) \
    X(GraphDestroy, 10000)

typedef struct {
    TEST_FUNCTIONS(DRIVER_FIELD)
} test_functions;

/* Opens and initialises the driver on first use. */
const test_functions *driver(void);

#define DRIVER(name, ...) \
    do { \
        CUresult outcome = driver()->name(__VA_ARGS__); \
        if (outcome != CUDA_SUCCESS) cr_assert_fail("cu" #name " gave %d", (int)outcome); \
    } while (0)

/* The fixture's device and queue, with the primary context current as the runtime API makes it. */
void open_beside(void);
#define BESIDE_SUITE(name) TestSuite(name, .init = open_beside, .fini = close_device)

/* Skips the test on a machine with one GPU. */
mc_device *second_device(void);

CUcontext context_of(mc_device *owner);
CUcontext current_context(void);
CUstream stream_of(mc_queue *owner);
int ordinal_of_memory(const void *ptr);

/* Holds a stream back for a moment, so that on a GPU too a missing order shows. */
void delay(CUstream stream);

void fill_bytes(mc_queue *on, void *to, uint8_t value, size_t size);

/* Reads device memory through the queue, and waits. */
void expect_bytes(mc_queue *on, const void *from, uint8_t value, size_t size);

/* Captures are in the global mode, which objects to the most. Ending one that is spoilt fails. */
void begin_capture(CUstream stream);
CUgraphExec end_capture(CUstream stream);
void run_and_destroy(CUgraphExec executable, CUstream stream);

void run_on_thread(void *(*body)(void *), void *argument);

#endif

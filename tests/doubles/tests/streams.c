#include <pthread.h>
#include <semaphore.h>

#include "support.h"

SUITE(streams);

Test(streams, a_missing_wait_gives_stale_data)
{
    uint32_t *pinned = pinned_words(1), source = 1, target = 0;
    OK(cuMemcpyAsync((CUdeviceptr)pinned, (CUdeviceptr)&source, 4, stream));
    OK(cuMemcpyAsync((CUdeviceptr)&target, (CUdeviceptr)pinned, 4, stream));
    source = 2;
    cr_assert(*pinned == 0 && target == 0);
    OK(cuStreamSynchronize(stream));
    cr_assert(*pinned == 2 && target == 2);
}

/* Writes 1 and then 2 on two streams and waits in that order. Counts how often 1 lands last. */
static int inversions(CUstream first, CUstream second, CUevent event)
{
    uint32_t *word = pinned_words(1);
    int count = 0;
    for (int round = 0; round < 100; round++) {
        OK(cuMemsetD32Async((CUdeviceptr)word, 1, 1, first));
        if (event) OK(cuEventRecord(event, first) | cuStreamWaitEvent(second, event, 0));
        OK(cuMemsetD32Async((CUdeviceptr)word, 2, 1, second));
        OK(cuStreamSynchronize(first) | cuStreamSynchronize(second));
        count += *word == 1;
    }
    return count;
}

Test(streams, only_events_and_the_legacy_stream_order_two_streams)
{
    CUstream blocking = new_stream(CU_STREAM_DEFAULT);
    cr_assert_geq(inversions(stream, blocking, NULL), 25);
    cr_assert_geq(inversions(stream, CU_STREAM_LEGACY, NULL), 25);
    cr_assert_geq(inversions(blocking, CU_STREAM_PER_THREAD, NULL), 25);
    cr_assert_eq(inversions(stream, blocking, new_event()), 0);
    cr_assert_eq(inversions(blocking, CU_STREAM_LEGACY, NULL), 0);
    cr_assert_eq(inversions(CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, NULL), 0);
}

Test(streams, queries_refuse_and_then_make_progress)
{
    uint32_t *word = pinned_words(1);
    CUevent start = new_event(), end = new_event();
    OK(cuEventQuery(end));
    OK(cuEventRecord(start, stream));
    OK(cuMemsetD32Async((CUdeviceptr)word, 1, 1, stream));
    OK(cuEventRecord(end, stream));
    OK(cuMemsetD32Async((CUdeviceptr)word, 2, 1, stream));

    float milliseconds = -1;
    GIVES(cuEventElapsedTime(&milliseconds, start, end), CUDA_ERROR_NOT_READY);
    int refusals = 0;
    while (refusals < 100 && cuEventQuery(end) == CUDA_ERROR_NOT_READY)
        refusals++;
    cr_assert(refusals >= 2 && *word == 1);
    OK(cuEventElapsedTime(&milliseconds, start, end));
    cr_assert_geq(milliseconds, 0);
}

static void pass_gate(void *gate)
{
    CUcontext current = NULL;
    if (cuCtxGetCurrent(&current) == CUDA_ERROR_NOT_PERMITTED) sem_wait(gate);
}

Test(streams, a_host_function_holds_its_stream_back)
{
    sem_t gate;
    OK(sem_init(&gate, 0, 0));
    OK(cuLaunchHostFunc(stream, pass_gate, &gate));
    for (int query = 0; query < 1000; query++)
        GIVES(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    OK(sem_post(&gate));
    OK(cuStreamSynchronize(stream));
    cr_assert_neq(sem_trywait(&gate), 0);
}

static void *count_up(void *word)
{
    CUdeviceptr unused = 0;
    if (cuMemAlloc(&unused, 4) != CUDA_ERROR_INVALID_CONTEXT) return NULL;
    if (cuCtxSetCurrent(context)) return NULL;
    for (uint32_t value = 1; value <= 3000; value++)
        if (cuMemsetD32Async((CUdeviceptr)word, value, 1, CU_STREAM_PER_THREAD)) return NULL;
    return word;
}

Test(streams, each_thread_has_its_own_context_and_stream)
{
    uint32_t *words = pinned_words(4);
    pthread_t threads[4];
    for (int index = 0; index < 4; index++)
        OK(pthread_create(&threads[index], NULL, count_up, words + index));
    for (int index = 0; index < 4; index++) {
        void *result = NULL;
        OK(pthread_join(threads[index], &result));
        cr_assert_eq(result, words + index);
    }
    OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
    cr_assert_lt(words[0], 3000);
    OK(cuStreamSynchronize(CU_STREAM_LEGACY));
    for (int index = 0; index < 4; index++)
        cr_assert_eq(words[index], 3000);
}

/* Starting the driver, forking, and sharing memory. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static int exit_status(pid_t child)
{
    int status = -1;
    cr_assert_gt(waitpid(child, &status, 0), 0);
    return status;
}

Test(processes, the_driver_needs_initialising_and_fails_after_a_fork)
{
    int count = 0;
    GIVES(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
    open_device();
    pid_t child = fork();
    if (child == 0) _exit(cuStreamSynchronize(stream) != CUDA_ERROR_NOT_INITIALIZED || !cuInit(0));
    OK(exit_status(child));
    OK(cuDeviceGetCount(&count));
    cr_assert_eq(count, 2);
}

/* Fills the first handle's memory. The second's is freed, and the third is damaged. */
static int import_and_fill(int input)
{
    const unsigned flags = CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
    CUipcMemHandle handles[3];
    CUdeviceptr word = 0, again = 0;
    return read(input, handles, sizeof handles) != sizeof handles || cuInit(0) ||
           cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuIpcOpenMemHandle(&word, handles[0], flags) ||
           cuIpcOpenMemHandle(&again, handles[0], flags) || again != word ||
           cuIpcCloseMemHandle(again) || cuMemsetD32Async(word, 9, 1, NULL) ||
           cuStreamSynchronize(NULL) || cuIpcCloseMemHandle(word) || !cuIpcCloseMemHandle(word) ||
           !cuIpcOpenMemHandle(&word, handles[1], flags) ||
           !cuIpcOpenMemHandle(&word, handles[2], flags);
}

Test(processes, another_process_opens_an_allocation)
{
    int ends[2];
    OK(pipe(ends));
    pid_t child = fork();
    if (child == 0) _exit(close(ends[1]) || import_and_fill(ends[0]));

    open_device();
    CUdeviceptr word = zeroed_words(1), freed = zeroed_words(1);
    CUipcMemHandle handles[3];
    OK(cuIpcGetMemHandle(&handles[0], word));
    OK(cuIpcGetMemHandle(&handles[1], freed));
    OK(cuMemFree(freed));
    GIVES(cuIpcOpenMemHandle(&freed, handles[0], 1), CUDA_ERROR_INVALID_CONTEXT);
    handles[2] = handles[0];
    handles[2].reserved[33] ^= 1;
    GIVES(write(ends[1], handles, sizeof handles), sizeof handles);
    OK(exit_status(child));
    cr_assert_eq(read_word(word), 9);
}

Test(processes, a_busy_executor_ends_with_its_parent)
{
    OK(prctl(PR_SET_CHILD_SUBREAPER, 1));
    pid_t child = fork();
    if (child == 0) {
        open_device();
        CUfunction endless = compile(KERNEL((void *) {
            while (true)
                __threadfence();
        }));
        ualarm(100000, 0);
        _exit(run(endless, 1, 1, NULL));
    }
    cr_assert_eq(WTERMSIG(exit_status(child)), SIGALRM);
    OK(exit_status(-1));
}

static void *symbol(const char *name, int version)
{
    void *address = &address;
    OK(cuGetProcAddress(name, &address, version, CU_GET_PROC_ADDRESS_DEFAULT, NULL));
    return address;
}

Test(processes, a_symbol_depends_on_the_version)
{
    cr_assert_eq(symbol("cuCtxSynchronize", 12090), (void *)cuCtxSynchronize);
    cr_assert_eq(symbol("cuCtxSynchronize", 13000), (void *)cuCtxSynchronize_v2);
    cr_assert_null(symbol("cuMemAlloc", 2000));
    cr_assert_null(symbol("cuMemAlloc_v2", 13000));
    cr_assert_null(symbol("cuStreamGetCtx", 13000));
}

Test(processes, a_chosen_call_fails_once)
{
    open_device();
    mc_doubles_fail("cuMemAlloc", 2, CUDA_ERROR_UNKNOWN);
    CUdeviceptr address = zeroed_words(1);
    GIVES(cuMemAlloc(&address, 4), CUDA_ERROR_UNKNOWN);
    OK(cuMemAlloc(&address, 4));
    cr_assert_eq(mc_doubles_calls("cuMemAlloc"), 3);
    cr_assert_eq(mc_doubles_live().mappings, 2);
}

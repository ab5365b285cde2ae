/* Whether kernels can use an address that may be anything. */
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "allocation.h"
#include "context.h"

/* The driver keeps the addresses that it has not filled yet out of the host's reach. */
static mc_reach reach_of_unknown(const gpu_facts *gpu, const void *ptr)
{
    char byte;
    struct iovec to = {&byte, 1}, from = {(void *)ptr, 1};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1)
        return gpu->reads_pageable_memory ? MC_REACH_POSSIBLE : MC_REACH_HOST_ONLY;
    return errno == EFAULT ? MC_REACH_NOBODY : MC_REACH_POSSIBLE; /* a sandbox may forbid it */
}

mc_status cuda_context_reach(mc_context *context, const void *ptr, mc_reach *reach)
{
    ENTER(context, TO_WORK);
    memory_type type;
    KIT_TRY(memory_type_of(ptr, &type));
    *reach = type == MEMORY_PAGEABLE ? reach_of_unknown(context->gpu, ptr) : MC_REACH_POSSIBLE;
    return MC_OK;
}

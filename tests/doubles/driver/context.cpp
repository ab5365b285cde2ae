#include "driver/context.h"

#include "driver/capture.h"
#include "driver/executor.h"
#include "driver/memory.h"
#include "driver/stream.h"

namespace
{
// Plain data, which the thread's own destructors can still use.
constexpr int MAX_DEPTH = 64;
thread_local Context *stack[MAX_DEPTH];
thread_local int depth;

struct Primary {
    Context *context;
    int references;
} primaries[MAX_DEVICES];

bool is_known(const Context *context)
{
    for (const Context &known : contexts())
        if (&known == context) return true;
    return false;
}

CUresult push(Context *context)
{
    REQUIRE(is_known(context), INVALID_CONTEXT);
    REQUIRE(depth < MAX_DEPTH, OUT_OF_MEMORY);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

Context *new_context(CUdevice device)
{
    contexts().emplace_back().device = device;
    return &contexts().back();
}

void bring_to_life(Context &context)
{
    static uint64_t last_id;
    if (!context.alive) context.id = ++last_id;
    context.alive = true;
}

// Null stands for the current context. A fault does not matter.
CUresult resolve(Context *&context)
{
    if (!context) context = current_context();
    REQUIRE(is_known(context), INVALID_CONTEXT);
    return context->alive ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

void destroy(Lock &lock, Context &context)
{
    wait_for_streams(lock, &context);
    stop_executor(context);
    free_allocations(context);
    context.alive = false;
    context.fault = CUDA_SUCCESS;
    context.peers.clear();
}
} // namespace

Context *current_context()
{
    return depth ? stack[depth - 1] : nullptr;
}

CUresult check_context(const Context *context)
{
    REQUIRE(is_known(context), INVALID_CONTEXT);
    REQUIRE(context->alive, CONTEXT_IS_DESTROYED);
    return context->fault;
}

CUresult fail_context(Context &context, CUresult fault, const std::string &message)
{
    if (context.fault) return context.fault;
    report("device " + std::to_string(context.device) + ": " + message);
    return context.fault = fault;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    Primary &primary = primaries[device];
    if (!primary.context) primary.context = new_context(device);
    if (!primary.context->alive) TRY(check_unsafe_call());
    TRY(answer(context, primary.context));
    bring_to_life(*primary.context);
    primary.references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    REQUIRE(primaries[device].references > 0, INVALID_CONTEXT);
    if (--primaries[device].references == 0) destroy(lock, *primaries[device].context);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    ENTER(initialisation);
    TRY(check_device(device));
    TRY(answer(flags, 0));
    return answer(active, primaries[device].references > 0);
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned, CUdevice device)
{
    ENTER(initialisation);
    TRY(check_device(device));
    TRY(answer(context, new_context(device)));
    bring_to_life(**context);
    return push(*context);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *, unsigned flags, CUdevice device)
{
    return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxDestroy(CUcontext context)
{
    ENTER(initialisation);
    REQUIRE(is_known(context) && context->alive, INVALID_CONTEXT);
    REQUIRE(context != primaries[context->device].context, INVALID_CONTEXT);
    destroy(lock, *context);
    if (current_context() == context) depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    ENTER(initialisation);
    return push(context);
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    ENTER(initialisation);
    REQUIRE(depth > 0, INVALID_CONTEXT);
    if (context) *context = current_context();
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    ENTER(initialisation);
    REQUIRE(!context || is_known(context), INVALID_CONTEXT);
    if (depth > 0) depth--;
    return context ? push(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    ENTER(initialisation);
    return answer(context, current_context());
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    ENTER(initialisation);
    TRY(resolve(context));
    return answer(device, context->device);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    ENTER(initialisation);
    TRY(resolve(context));
    return answer(id, context->id);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, nullptr);
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    ENTER(initialisation);
    TRY(resolve(context));
    TRY(check_context_wait(*context));
    wait_for_streams(lock, context);
    return context->fault;
}

CUresult cuCtxSynchronize()
{
    return cuCtxSynchronize_v2(nullptr);
}

// The executor's own malloc serves kernels, and has no such limit.
CUresult cuCtxSetLimit(CUlimit limit, size_t)
{
    ENTER(context_and_no_capture);
    return limit == CU_LIMIT_MALLOC_HEAP_SIZE ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    ENTER(context_and_no_capture);
    Context &context = *current_context();
    TRY(check_context(peer));
    REQUIRE(flags == 0, INVALID_VALUE);
    REQUIRE(peer->device != context.device, PEER_ACCESS_UNSUPPORTED);
    REQUIRE(context.peers.insert(peer).second, PEER_ACCESS_ALREADY_ENABLED);
    show_all_memory(context);
    return CUDA_SUCCESS;
}

/* Programs: building, loading and launching. */
#include <stdlib.h>

#include "stream.h"

struct mc_function {
    mc_function *next; /* in the module */
    CUfunction handle;
    const char *name;
    size_t max_group_size;
};

struct mc_module {
    mc_context *context;
    CUmodule handle;
    _Atomic(mc_function *) functions;
};

/* A failed search is not remembered, so that the caller can set MC_NVRTC and try again. */
mc_status context_compiler(mc_context *context, const nvrtc_library **nvrtc)
{
    KIT_TRY(driver_require_parent());
    int architecture = context->gpu->architecture;
    if (architecture < OLDEST_ARCHITECTURE)
        return kit_fail(MC_ERROR_UNSUPPORTED,
                        "kernels need compute capability 7.0, and the GPU has %d.%d",
                        architecture / 10, architecture % 10);

    mc_status status = MC_OK;
    pthread_mutex_lock(&context->compiler_lock);
    if (!context->compiler.path)
        status = nvrtc_open(driver_major_version(), architecture, &context->compiler);
    pthread_mutex_unlock(&context->compiler_lock);
    *nvrtc = &context->compiler;
    return status;
}

mc_status cuda_compiler_identify(mc_context *context, char *text, size_t capacity)
{
    const nvrtc_library *nvrtc;
    KIT_TRY(context_compiler(context, &nvrtc));
    return nvrtc_identify(nvrtc, text, capacity);
}

mc_status cuda_compile(mc_context *context, const mc_unit *unit, mc_binary *binary)
{
    const nvrtc_library *nvrtc;
    KIT_TRY(context_compiler(context, &nvrtc));
    return nvrtc_compile(nvrtc, unit, binary);
}

mc_status cuda_module_load(mc_context *context, const mc_binary *binary, mc_module **module)
{
    ENTER(context, TO_WORK);
    CUmodule handle;
    KIT_TRY(CU(ModuleLoadData, &handle, binary->bytes));
    *module = malloc(sizeof **module);
    if (!*module) {
        cu.ModuleUnload(handle);
        return kit_fail_host_memory();
    }
    **module = (mc_module){.context = context, .handle = handle};
    return MC_OK;
}

static mc_status unload_handle(mc_module *module)
{
    ENTER(module->context, TO_RELEASE);
    return CU_FOR(TO_RELEASE, ModuleUnload, module->handle);
}

mc_status cuda_module_unload(mc_module *module)
{
    KIT_TRY(unload_handle(module));
    for (mc_function *function = module->functions, *next; function; function = next) {
        next = function->next;
        free(function);
    }
    free(module);
    return MC_OK;
}

mc_status cuda_module_function(mc_module *module, const mc_signature *signature,
                               mc_function **function)
{
    ENTER(module->context, TO_WORK);
    CUfunction handle;
    CUresult result = cu.ModuleGetFunction(&handle, module->handle, signature->name);
    if (result == CUDA_ERROR_NOT_FOUND)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the preprocessor left out the kernel %s",
                        signature->name);
    KIT_TRY(driver_status(result, "cuModuleGetFunction", TO_WORK));
    int limit;
    KIT_TRY(CU(FuncGetAttribute, &limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle));

    mc_function *added = malloc(sizeof *added);
    if (!added) return kit_fail_host_memory();
    *added = (mc_function){NULL, handle, signature->name, (size_t)limit};
    /* The exchange only keeps concurrent additions apart: nothing reads the list until unloading.
     */
    added->next = atomic_exchange(&module->functions, added);
    *function = added;
    return MC_OK;
}

mc_status cuda_stream_launch(mc_stream *stream, mc_function *function, size_t groups,
                             size_t group_size, void **args)
{
    if (group_size > function->max_group_size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "%s has a group size of at most %zu on this GPU, not %zu; the build option "
                        "--maxrregcount=64 allows every size",
                        function->name, function->max_group_size, group_size);
    ENTER_WORK(stream, view);
    return CU(LaunchKernel, function->handle, (unsigned)groups, 1, 1, (unsigned)group_size, 1, 1, 0,
              view.handle, args, NULL);
}

/* Loaded programs, their kernels, and launches. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>

#include "compile.h"
#include "program/buffer.h"

/* PoCL compiles a kernel again, just before it runs, for each shape of launch: each group size,
 * with a small grid or a large one. */
enum { LARGE_GRID_ITEMS = 65535, SMALL_GRID = 1, LARGE_GRID = 2 };

struct mc_function {
    mc_module *module;
    const mc_signature *signature;
    size_t max_group_size;
    SLIST_ENTRY(mc_function) link;

    /* A cl_kernel holds its arguments, so one launch owns it from the first until it is queued. */
    pthread_mutex_t lock;
    cl_kernel kernel;
    uint64_t memory_version;  /* of the list of allocations that the kernel was last given */
    uint8_t grids_compiled[]; /* by group size, where the driver compiles at launch */
};

static mc_status load_binary(mc_context *context, const mc_binary *binary, cl_program *program)
{
    cl_context native;
    cl_int code;
    KIT_TRY(opencl_open(context, &native));
    const cl_device_id *device = &context->hardware->id;
    const unsigned char *bytes = binary->bytes;
    *program = clCreateProgramWithBinary(native, 1, device, &binary->size, &bytes, NULL, &code);
    KIT_TRY(opencl_check(code, "clCreateProgramWithBinary"));
    mc_status status = OPENCL_CALL(clBuildProgram, *program, 1, device, "", NULL, NULL);
    if (status != MC_OK) clReleaseProgram(*program);
    return status;
}

mc_status opencl_module_load(mc_context *context, const mc_binary *binary, mc_module **result)
{
    cl_program program;
    KIT_TRY(opencl_enter_compiler());
    kit_turn turn = context->hardware->is_pocl
                        ? opencl_take_pocl_turn(kit_hash(binary->bytes, binary->size))
                        : KIT_NO_TURN;
    mc_status status = load_binary(context, binary, &program);
    kit_turn_end(turn);
    opencl_leave_compiler();
    KIT_TRY(status);

    mc_module *module = calloc(1, sizeof *module);
    if (!module) {
        clReleaseProgram(program);
        return kit_fail_host_memory();
    }
    module->context = context;
    module->program = program;
    pthread_mutex_init(&module->lock, NULL);
    *result = module;
    return MC_OK;
}

static void destroy_function(mc_function *function)
{
    if (function->kernel) clReleaseKernel(function->kernel);
    pthread_mutex_destroy(&function->lock);
    free(function);
}

mc_status opencl_module_unload(mc_module *module)
{
    KIT_TRY(opencl_require_driver(module->context));
    for (mc_function *function = SLIST_FIRST(&module->functions), *next; function;
         function = next) {
        next = SLIST_NEXT(function, link);
        destroy_function(function);
    }
    clReleaseProgram(module->program);
    pthread_mutex_destroy(&module->lock);
    free(module);
    return MC_OK;
}

/* Gives the function a new cl_kernel, which knows of no allocation. */
static mc_status renew_kernel(mc_function *function)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(function->module->program, function->signature->name, &code);
    if (code == CL_INVALID_KERNEL_NAME) {
        /* PoCL's headers rename whatever is called like a built-in function, such as step. */
        char renamed[64];
        (void)snprintf(renamed, sizeof renamed, "_cl_%s", function->signature->name);
        kernel = clCreateKernel(function->module->program, renamed, &code);
    }
    if (code == CL_INVALID_KERNEL_NAME)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the preprocessor left kernel %s out",
                        function->signature->name);
    KIT_TRY(opencl_check(code, "clCreateKernel"));
    if (function->kernel) clReleaseKernel(function->kernel);
    function->kernel = kernel;
    return MC_OK;
}

mc_status opencl_module_function(mc_module *module, const mc_signature *signature,
                                 mc_function **result)
{
    KIT_TRY(opencl_require_driver(module->context));
    const opencl_hardware *hardware = module->context->hardware;
    mc_function *function = calloc(1, sizeof *function + hardware->max_group_size + 1);
    if (!function) return kit_fail_host_memory();
    function->module = module;
    function->signature = signature;
    pthread_mutex_init(&function->lock, NULL);
    mc_status status = renew_kernel(function);
    if (status == MC_OK)
        status =
            OPENCL_CALL(clGetKernelWorkGroupInfo, function->kernel, hardware->id,
                        CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &function->max_group_size, NULL);
    if (status != MC_OK) {
        destroy_function(function);
        return status;
    }
    pthread_mutex_lock(&module->lock);
    SLIST_INSERT_HEAD(&module->functions, function, link);
    pthread_mutex_unlock(&module->lock);
    *result = function;
    return MC_OK;
}

/* A kernel may follow stored pointers only into allocations that it was told of. It keeps the list,
 * so only a change costs anything. Drivers refuse an empty list, hence the new kernel. */
static mc_status declare_memory(mc_function *function, const opencl_memory *memory)
{
    if (function->memory_version == memory->version) return MC_OK;
    if (memory->count == 0)
        KIT_TRY(renew_kernel(function));
    else
        KIT_TRY(OPENCL_CALL(clSetKernelExecInfo, function->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                            memory->count * sizeof(void *), memory->driver_pointers));
    function->memory_version = memory->version;
    return MC_OK;
}

static mc_status set_arguments(mc_function *function, void **args)
{
    for (cl_uint i = 0; i < function->signature->parameter_count; i++) {
        const mc_parameter *parameter = &function->signature->parameters[i];
        mc_status status =
            parameter->kind == MC_PARAMETER_SCALAR
                ? OPENCL_CALL(clSetKernelArg, function->kernel, i, parameter->size, args[i])
                : OPENCL_CALL(clSetKernelArgSVMPointer, function->kernel, i, *(void **)args[i]);
        if (status != MC_OK)
            return kit_fail(status, "argument %s: %s", parameter->name, kit_cause());
    }
    return MC_OK;
}

static void CL_CALLBACK leave_compiler(cl_event event, cl_int state, void *unused)
{
    (void)event, (void)state, (void)unused;
    opencl_leave_compiler();
}

/* The first launch of a shape counts as a user of the compiler until it starts to run. */
static mc_status enqueue(mc_stream *stream, mc_function *function, size_t items, size_t group_size,
                         cl_event *event)
{
    uint8_t grid = items < LARGE_GRID_ITEMS ? SMALL_GRID : LARGE_GRID;
    bool compiles =
        stream->context->hardware->is_pocl && !(function->grids_compiled[group_size] & grid);
    if (compiles && opencl_enter_compiler() != MC_OK)
        return kit_fail(MC_ERROR_UNSUPPORTED, "%s; a launch of a new size needs it", kit_cause());
    mc_status status = OPENCL_QUEUE(stream, clEnqueueNDRangeKernel, function->kernel, 1, NULL,
                                    &items, &group_size, 0, NULL, event);
    if (!compiles) return status;
    if (status == MC_OK) function->grids_compiled[group_size] |= grid;
    if (status != MC_OK ||
        clSetEventCallback(*event, CL_RUNNING, leave_compiler, NULL) != CL_SUCCESS)
        opencl_leave_compiler();
    return status;
}

/* The read lock lasts until the launch is tracked, so that a free finds every list that names its
 * memory. */
static mc_status start(mc_stream *stream, mc_function *function, size_t items, size_t group_size,
                       void **args, opencl_launch *launch)
{
    opencl_memory *memory = &stream->context->memory;
    pthread_mutex_lock(&function->lock);
    pthread_rwlock_rdlock(&memory->lock);
    launch->memory_version = memory->version;
    mc_status status = declare_memory(function, memory);
    if (status == MC_OK) status = set_arguments(function, args);
    if (status == MC_OK) status = enqueue(stream, function, items, group_size, &launch->event);
    if (status == MC_OK) opencl_track_launch(stream, launch);
    pthread_rwlock_unlock(&memory->lock);
    pthread_mutex_unlock(&function->lock);
    return status;
}

/* A kernel's own limit only explains a refusal, since a driver may run larger groups than it
 * promises. Some report a lack of registers as exhaustion. */
mc_status opencl_stream_launch(mc_stream *stream, mc_function *function, size_t groups,
                               size_t group_size, void **args)
{
    KIT_TRY(opencl_require_working(stream->context));
    opencl_launch *launch = malloc(sizeof *launch);
    if (!launch) return kit_fail_host_memory();
    launch->is_one_group = groups == 1;
    mc_status status = start(stream, function, groups * group_size, group_size, args, launch);
    if (status == MC_OK) return opencl_flush(stream);
    free(launch);
    if (status == MC_ERROR_DEVICE || group_size <= function->max_group_size) return status;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "this kernel allows groups of at most %zu: %s",
                    function->max_group_size, kit_cause());
}

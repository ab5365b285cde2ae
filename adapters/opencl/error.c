/* Turns OpenCL's codes into statuses and causes. */
#include "opencl.h"

#include "numbers.h"

typedef struct {
    const char *name;
    cl_int code;
    mc_status status;
} meaning;

#define CODE(code, status) \
    { \
#code, code, status \
    }

static const meaning meanings[] = {
    CODE(CL_OUT_OF_HOST_MEMORY, MC_ERROR_OUT_OF_MEMORY),
    CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE, MC_ERROR_OUT_OF_MEMORY),
    CODE(CL_OUT_OF_RESOURCES, MC_ERROR_OUT_OF_MEMORY),
    CODE(CL_BUILD_PROGRAM_FAILURE, MC_ERROR_BUILD),
    CODE(CL_INVALID_BUILD_OPTIONS, MC_ERROR_BUILD),
    CODE(CL_INVALID_BINARY, MC_ERROR_BUILD),
    CODE(CL_INVALID_PROGRAM_EXECUTABLE, MC_ERROR_BUILD),
    CODE(CL_INVALID_KERNEL_DEFINITION, MC_ERROR_BUILD),
    CODE(CL_COMPILER_NOT_AVAILABLE, MC_ERROR_UNSUPPORTED),
    CODE(CL_PROFILING_INFO_NOT_AVAILABLE, MC_ERROR_UNSUPPORTED),
    CODE(CL_INVALID_OPERATION, MC_ERROR_UNSUPPORTED),
    CODE(CL_INVALID_QUEUE_PROPERTIES, MC_ERROR_UNSUPPORTED),
    CODE(CL_DEVICE_NOT_FOUND, MC_ERROR_NO_DEVICE),
    CODE(CL_INVALID_VALUE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_CONTEXT, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_COMMAND_QUEUE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_KERNEL_NAME, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_ARG_INDEX, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_ARG_VALUE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_ARG_SIZE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_KERNEL_ARGS, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_WORK_GROUP_SIZE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_WORK_ITEM_SIZE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_INVALID_GLOBAL_WORK_SIZE, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_MEM_COPY_OVERLAP, MC_ERROR_INVALID_ARGUMENT),
    CODE(CL_DEVICE_NOT_AVAILABLE, MC_ERROR_DEVICE),
    CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, MC_ERROR_DEVICE),
    CODE(CL_INVALID_PLATFORM, MC_ERROR_DEVICE),
    CODE(CL_INVALID_DEVICE, MC_ERROR_DEVICE),
    CODE(CL_INVALID_EVENT, MC_ERROR_DEVICE),
    CODE(CL_INVALID_EVENT_WAIT_LIST, MC_ERROR_DEVICE),
};

static meaning meaning_of(cl_int code)
{
    for (size_t i = 0; i < KIT_COUNT(meanings); i++)
        if (meanings[i].code == code) return meanings[i];
    return (meaning){"an error", code, MC_ERROR_DEVICE};
}

mc_status opencl_check(cl_int code, const char *call)
{
    if (code == CL_SUCCESS) return MC_OK;
    meaning known = meaning_of(code);
    return kit_fail(known.status, "%s gave %s (%d)", call, known.name, code);
}

/* Drivers report a kernel's fault under many codes, CL_OUT_OF_RESOURCES and
 * CL_INVALID_COMMAND_QUEUE among them. Only a lack of host memory says nothing about the work. */
mc_status opencl_check_work(mc_context *context, cl_int code, const char *call)
{
    if (code == CL_SUCCESS || code == CL_OUT_OF_HOST_MEMORY) return opencl_check(code, call);
    context->fault = code;
    return kit_fail(MC_ERROR_DEVICE, "queued work failed: %s gave %s (%d)", call,
                    meaning_of(code).name, code);
}

mc_status opencl_require_working(mc_context *context)
{
    KIT_TRY(opencl_require_driver(context));
    cl_int fault = context->fault;
    if (fault == CL_SUCCESS) return MC_OK;
    return kit_fail(MC_ERROR_DEVICE, "queued work failed on this device with %s (%d)",
                    meaning_of(fault).name, fault);
}

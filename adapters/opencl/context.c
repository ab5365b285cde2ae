/* Contexts: the adapter's own, created on first use, and those that callers wrap. */
#include "opencl.h"

#include <CL/cl_ext.h>
#include <stdlib.h>

/* Needs the hardware's lock once other threads can reach it. */
mc_context *opencl_new_context(opencl_hardware *hardware, cl_context native)
{
    mc_context *context = calloc(1, sizeof *context);
    if (!context) return NULL;
    context->hardware = hardware;
    context->native = native;
    /* A steady flow of launches, which read, must not starve an allocation. */
    context->memory.lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_mutex_init(&context->streams_lock, NULL);
    SLIST_INSERT_HEAD(&hardware->contexts, context, link);
    return context;
}

mc_status opencl_open(mc_context *context, cl_context *native)
{
    KIT_TRY(opencl_require_working(context));
    *native = context->native; /* acquires what the creating thread did */
    if (*native) return MC_OK;

    opencl_hardware *hardware = context->hardware;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)hardware->platform, 0};
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&hardware->lock);
    if (!context->native)
        context->native = clCreateContext(properties, 1, &hardware->id, NULL, NULL, &code);
    *native = context->native;
    pthread_mutex_unlock(&hardware->lock);
    return opencl_check(code, "clCreateContext");
}

static mc_status unless_missing(bool present, const char *cause)
{
    return present ? MC_OK : kit_fail(MC_ERROR_UNSUPPORTED, "%s", cause);
}

mc_status opencl_context_supports(mc_context *context, mc_capability capability)
{
    const opencl_hardware *hardware = context->hardware;
    switch (capability) {
    case MC_CAN_WRAP:
        return MC_OK;
    case MC_CAN_BUILD:
        return unless_missing(hardware->language, "the OpenCL driver has no compiler");
    case MC_CAN_HOST_MEMORY:
    case MC_CAN_SHARED_MEMORY:
        return unless_missing(
            hardware->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
            "host and shared memory need fine-grained SVM, which the device lacks");
    case MC_CAN_REPORT_FREE_BYTES:
        return unless_missing(hardware->reports_free_bytes,
                              "the OpenCL driver does not report free memory");
    case MC_CAN_MAP_PAGES:
        return kit_fail(MC_ERROR_UNSUPPORTED, "OpenCL cannot map pages into a reserved range");
    case MC_CAN_SHARE:
        return kit_fail(MC_ERROR_UNSUPPORTED, "OpenCL cannot share SVM with another process");
    case MC_CAN_CAPTURE:
        return kit_fail(MC_ERROR_UNSUPPORTED, "OpenCL cannot capture a queue into a graph");
    case MC_CAN_ADVISE:
        return kit_fail(MC_ERROR_UNSUPPORTED, "OpenCL takes no advice about SVM");
    default:
        return kit_fail(MC_ERROR_UNSUPPORTED, "the OpenCL driver chooses pages and NUMA nodes");
    }
}

mc_status opencl_context_free_bytes(mc_context *context, uint64_t *bytes)
{
    KIT_TRY(opencl_context_supports(context, MC_CAN_REPORT_FREE_BYTES));
    KIT_TRY(opencl_require_driver(context));
    size_t kibibytes[2]; /* in all, and in the largest piece */
    KIT_TRY(OPENCL_CALL(clGetDeviceInfo, context->hardware->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD,
                        sizeof kibibytes, kibibytes, NULL));
    *bytes = (uint64_t)kibibytes[0] << 10;
    return MC_OK;
}

static mc_status require_member(cl_context native, cl_device_id device)
{
    size_t size;
    KIT_TRY(OPENCL_CALL(clGetContextInfo, native, CL_CONTEXT_DEVICES, 0, NULL, &size));
    cl_device_id *devices = malloc(size);
    if (!devices) return kit_fail_host_memory();
    mc_status status =
        OPENCL_CALL(clGetContextInfo, native, CL_CONTEXT_DEVICES, size, devices, NULL);
    bool found = false;
    for (size_t i = 0; status == MC_OK && i < size / sizeof(cl_device_id); i++)
        found |= devices[i] == device;
    free(devices);
    if (status != MC_OK || found) return status;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the cl_context does not hold this device");
}

/* The reference is never given up, so no later context can take this one's address. */
static mc_status find_or_add(opencl_hardware *hardware, cl_context native, mc_context **context)
{
    for (*context = SLIST_FIRST(&hardware->contexts); *context;
         *context = SLIST_NEXT(*context, link))
        if ((*context)->native == native) return MC_OK;
    KIT_TRY(OPENCL_CALL(clRetainContext, native));
    *context = opencl_new_context(hardware, native);
    if (*context) return MC_OK;
    clReleaseContext(native);
    return kit_fail_host_memory();
}

mc_status opencl_context_wrap(mc_context *context, void *native, mc_context **wrapped)
{
    opencl_hardware *hardware = context->hardware;
    KIT_TRY(opencl_require_driver(context));
    if (!native) return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the cl_context is NULL");
    KIT_TRY(require_member(native, hardware->id));
    pthread_mutex_lock(&hardware->lock);
    mc_status status = find_or_add(hardware, native, wrapped);
    pthread_mutex_unlock(&hardware->lock);
    if (status == MC_OK) (*wrapped)->exposed = true;
    return status;
}

mc_status opencl_context_native(mc_context *context, void **native_context, void **native_device)
{
    cl_context native;
    KIT_TRY(opencl_open(context, &native));
    context->exposed = true;
    *native_context = native;
    *native_device = context->hardware->id;
    return MC_OK;
}

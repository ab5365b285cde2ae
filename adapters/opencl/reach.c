/* Whether kernels can use an address that may be anything. OpenCL does not tell the program's own
 * shared virtual memory from malloc's, but no driver puts it on a stack or among static data. */
#include "opencl.h"

#include <dlfcn.h>

static bool is_on_this_stack(const void *ptr)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    void *bottom;
    size_t size;
    bool inside = pthread_attr_getstack(&attributes, &bottom, &size) == 0 &&
                  (uintptr_t)ptr - (uintptr_t)bottom < size;
    pthread_attr_destroy(&attributes);
    return inside;
}

static bool is_static(const void *ptr)
{
    Dl_info object;
    return dladdr(ptr, &object);
}

mc_status opencl_context_reach(mc_context *context, const void *ptr, mc_reach *reach)
{
    const opencl_hardware *hardware = context->hardware;
    bool reads_host = hardware->is_cpu || (hardware->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    bool refused = !reads_host && (is_static(ptr) || is_on_this_stack(ptr));
    *reach = refused ? MC_REACH_HOST_ONLY : MC_REACH_POSSIBLE;
    return MC_OK;
}

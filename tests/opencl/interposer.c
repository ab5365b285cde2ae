#include "interposer.h"

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define REAL(function) \
    ((__typeof__(&(function)))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

enum { MAX_POSES = 8, MAX_ALLOCATIONS = 256 };

driver_state driver;

/* Devices */

static struct {
    cl_device_info key;
    const void *value;
    size_t size;
} poses[MAX_POSES];
static size_t pose_count;

void pose(cl_device_info key, const void *value, size_t size)
{
    cr_assert_lt(pose_count, MAX_POSES);
    poses[pose_count].key = key;
    poses[pose_count].value = value;
    poses[pose_count++].size = size;
}

EXPORT cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    for (size_t i = 0; i < pose_count; i++) {
        if (poses[i].key != param_name) continue;
        if (!poses[i].value || (param_value && param_value_size < poses[i].size))
            return CL_INVALID_VALUE;
        if (param_value) memcpy(param_value, poses[i].value, poses[i].size);
        if (param_value_size_ret) *param_value_size_ret = poses[i].size;
        return CL_SUCCESS;
    }
    return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

EXPORT cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms,
                               cl_uint *num_platforms)
{
    if (driver.platform_failure) return driver.platform_failure;
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

EXPORT cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                                  const cl_device_id *devices,
                                  void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t,
                                                                void *),
                                  void *user_data, cl_int *errcode_ret)
{
    driver.contexts_created++;
    return REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data,
                                 errcode_ret);
}

EXPORT cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                            const size_t *lengths, cl_int *errcode_ret)
{
    if (!driver.takes_source)
        return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
    driver.takes_source(count, strings);
    *errcode_ret = CL_BUILD_PROGRAM_FAILURE;
    return NULL;
}

EXPORT cl_int clBuildProgram(cl_program program, cl_uint num_devices,
                             const cl_device_id *device_list, const char *options,
                             void(CL_CALLBACK *pfn_notify)(cl_program, void *), void *user_data)
{
    if (options && *options)
        (void)snprintf(driver.last_build_options, sizeof driver.last_build_options, "%s", options);
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

/* Memory, and the list of it that the latest kernel was given */

typedef struct {
    void *pointers[MAX_ALLOCATIONS];
    int count;
} pointer_list;

static cl_event last_kernel_event; /* holds a reference */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pointer_list live, declared;
static cl_kernel declared_for;

static int position_in(const pointer_list *list, const void *pointer)
{
    for (int i = 0; i < list->count; i++)
        if (list->pointers[i] == pointer) return i;
    return -1;
}

static int count_missing(const pointer_list *wanted, const pointer_list *list)
{
    int missing = 0;
    for (int i = 0; i < wanted->count; i++)
        missing += position_in(list, wanted->pointers[i]) < 0;
    return missing;
}

EXPORT void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    void *pointer = REAL(clSVMAlloc)(context, flags, size, alignment);
    pthread_mutex_lock(&lock);
    cr_assert_lt(live.count, MAX_ALLOCATIONS);
    if (pointer) live.pointers[live.count++] = pointer;
    driver.live_allocations = live.count;
    driver.last_allocation_flags = flags;
    pthread_mutex_unlock(&lock);
    return pointer;
}

EXPORT void clSVMFree(cl_context context, void *svm_pointer)
{
    pthread_mutex_lock(&lock);
    int position = position_in(&live, svm_pointer);
    cr_assert_geq(position, 0, "clSVMFree got a pointer that clSVMAlloc did not give");
    cl_int state = CL_COMPLETE;
    if (last_kernel_event)
        clGetEventInfo(last_kernel_event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                       NULL);
    driver.freed_under_kernel |= state > CL_COMPLETE;
    live.pointers[position] = live.pointers[--live.count];
    driver.live_allocations = live.count;
    pthread_mutex_unlock(&lock);
    REAL(clSVMFree)(context, svm_pointer);
}

EXPORT cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                                  size_t param_value_size, const void *param_value)
{
    if (param_value_size == 0 || param_value_size > sizeof declared.pointers)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    memcpy(declared.pointers, param_value, param_value_size);
    declared.count = (int)(param_value_size / sizeof(void *));
    declared_for = kernel;
    driver.memory_lists_set++;
    pthread_mutex_unlock(&lock);
    return REAL(clSetKernelExecInfo)(kernel, param_name, param_value_size, param_value);
}

EXPORT cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                             cl_int *errcode_ret)
{
    if (driver.refuses_buffers) return NULL;
    cr_assert(!host_ptr || position_in(&live, host_ptr) >= 0, "only whole allocations are shared");
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}

EXPORT cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                       cl_kernel_work_group_info param_name,
                                       size_t param_value_size, void *param_value,
                                       size_t *param_value_size_ret)
{
    cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size,
                                                 param_value, param_value_size_ret);
    if (driver.kernel_group_size && param_name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)param_value = driver.kernel_group_size;
    return code;
}

/* Queues */

EXPORT cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy,
                                 void *dst_ptr, const void *src_ptr, size_t size,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                 cl_event *event)
{
    driver.svm_copies++;
    return REAL(clEnqueueSVMMemcpy)(command_queue, blocking_copy, dst_ptr, src_ptr, size,
                                    num_events_in_wait_list, event_wait_list, event);
}

EXPORT cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel,
                                     cl_uint work_dim, const size_t *global_work_offset,
                                     const size_t *global_work_size, const size_t *local_work_size,
                                     cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    if (driver.launch_failure) return driver.launch_failure;
    cl_int code = REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                               global_work_size, local_work_size,
                                               num_events_in_wait_list, event_wait_list, event);
    static const pointer_list nothing;
    pthread_mutex_lock(&lock);
    const pointer_list *known = kernel == declared_for ? &declared : &nothing;
    driver.undeclared_allocations = count_missing(&live, known);
    driver.stale_declarations = count_missing(known, &live);
    driver.has_unflushed_work = true;
    if (last_kernel_event) clReleaseEvent(last_kernel_event);
    last_kernel_event = event && code == CL_SUCCESS ? *event : NULL;
    if (last_kernel_event) clRetainEvent(last_kernel_event);
    pthread_mutex_unlock(&lock);
    return code;
}

EXPORT cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    cl_int code = REAL(clGetEventInfo)(event, param_name, param_value_size, param_value,
                                       param_value_size_ret);
    if (driver.aborts_kernels && event == last_kernel_event &&
        param_name == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)param_value == CL_COMPLETE)
        *(cl_int *)param_value = CL_OUT_OF_RESOURCES;
    return code;
}

EXPORT cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr,
                                  const void *pattern, size_t pattern_size, size_t size,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    if (driver.fill_failure) return driver.fill_failure;
    driver.has_unflushed_work = true;
    return REAL(clEnqueueSVMMemFill)(command_queue, svm_ptr, pattern, pattern_size, size,
                                     num_events_in_wait_list, event_wait_list, event);
}

EXPORT cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                                     const void **svm_pointers, const size_t *sizes,
                                     cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    driver.migrations++;
    driver.last_migration_flags = flags;
    return REAL(clEnqueueSVMMigrateMem)(command_queue, num_svm_pointers, svm_pointers, sizes, flags,
                                        num_events_in_wait_list, event_wait_list, event);
}

EXPORT cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue,
                                          cl_uint num_events_in_wait_list,
                                          const cl_event *event_wait_list, cl_event *event)
{
    driver.has_unflushed_work = true;
    return REAL(clEnqueueMarkerWithWaitList)(command_queue, num_events_in_wait_list,
                                             event_wait_list, event);
}

EXPORT cl_int clFlush(cl_command_queue command_queue)
{
    if (driver.flush_failure) return driver.flush_failure;
    driver.has_unflushed_work = false;
    return REAL(clFlush)(command_queue);
}

EXPORT cl_int clFinish(cl_command_queue command_queue)
{
    cl_int code = REAL(clFinish)(command_queue);
    driver.has_unflushed_work = false;
    return driver.finish_failure ? driver.finish_failure : code;
}

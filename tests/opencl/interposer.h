/* Stands between the adapter and the installed driver. It makes the device look like another one,
 * injects failures, and records what a stricter driver would have depended on. */
#ifndef OPENCL_INTERPOSER_H
#define OPENCL_INTERPOSER_H

#include <CL/cl_ext.h>
#include <stdbool.h>

/* Answers clGetDeviceInfo for `key` with these bytes, which must stay valid. */
void pose(cl_device_info key, const void *value, size_t size);

#define POSE(key, type, ...) \
    do { \
        static const type posed = __VA_ARGS__; \
        pose(key, &posed, sizeof posed); \
    } while (0)
#define POSE_TEXT(key, text) pose(key, text, sizeof(text))

typedef struct {
    /* Set by tests. */
    cl_int platform_failure;
    bool aborts_kernels; /* only the kernel's event tells */
    cl_int fill_failure; /* as from a driver that finds no memory at first use */
    void (*takes_source)(cl_uint count, const char **texts); /* and then refuses to build it */
    cl_int finish_failure; /* as from a driver whose kernel faulted */
    cl_int launch_failure, flush_failure;
    bool refuses_buffers;
    size_t kernel_group_size; /* that kernels claim as their limit, unless 0 */

    /* Read by tests. */
    int svm_copies;
    bool freed_under_kernel; /* before the kernel launched last had finished */
    int contexts_created, live_allocations, migrations, memory_lists_set;
    cl_svm_mem_flags last_allocation_flags;
    cl_mem_migration_flags last_migration_flags;
    int undeclared_allocations; /* live, but not in the list of the kernel launched last */
    int stale_declarations;     /* in that list, but freed */
    bool has_unflushed_work;
    char last_build_options[256];
} driver_state;

extern driver_state driver;

#endif

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <string.h>

#include "queue.h"

#define CL_OK(call) BENCH_CHECK((call) == CL_SUCCESS)

static const char kernel_source[] =
    "kernel void add(global uint *to, global const uint *from, uint n)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    if (i < n) to[i] = 3 * from[i] + 1;\n"
    "}\n"
    "kernel void swap(global uint *to, global const uint *from, uint n)\n"
    "{\n"
    "    local uint tile[256];\n"
    "    tile[get_local_id(0)] = 3 * from[get_global_id(0)] + 1;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (get_global_id(0) < n) to[get_global_id(0)] = tile[get_local_id(0) ^ 1];\n"
    "}\n";

static cl_context context;
static cl_device_id device;
static cl_command_queue queue;
static cl_kernel kernels[2];

static cl_program build(const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL_OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    return program;
}

bool bench_opencl_build(const char *source)
{
    CL_OK(clReleaseProgram(build(source)));
    return true;
}

bool bench_opencl_open(mc_queue *ours)
{
    void *native;
    if (strcmp(mc_device_adapter(bench_device()), "opencl") != 0) return false;
    BENCH_OK(mc_queue_native(ours, &native));
    CL_OK(clGetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    CL_OK(clGetCommandQueueInfo(native, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL));
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = build(kernel_source);
    kernels[LAUNCH] = clCreateKernel(program, "add", NULL);
    kernels[BARRIER] = clCreateKernel(program, "swap", NULL);
    return true;
}

static void launch(cl_kernel kernel, void *to, const void *from, size_t items)
{
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, to));
    CL_OK(clSetKernelArgSVMPointer(kernel, 1, from));
    CL_OK(clSetKernelArg(kernel, 2, sizeof(cl_uint), &(cl_uint){(cl_uint)items}));
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &(size_t){GROUP_SIZE}, 0, NULL,
                                 NULL));
}

static void mark(void)
{
    cl_event event;
    CL_OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    CL_OK(clWaitForEvents(1, &event));
    CL_OK(clReleaseEvent(event));
}

bool bench_opencl_run(const queue_job *job, void *to, const void *from)
{
    size_t pattern_size = job->pattern_size;
    if (job->width || job->what == BETWEEN || (pattern_size & (pattern_size - 1))) return false;
    if (job->what <= BARRIER) launch(kernels[job->what], to, from, job->size / sizeof(cl_uint));
    if (job->what == COPY || job->what == DOWNLOAD)
        CL_OK(clEnqueueSVMMemcpy(queue, job->what == DOWNLOAD, to, from, job->size, 0, NULL, NULL));
    if (job->what == FILL)
        CL_OK(
            clEnqueueSVMMemFill(queue, to, QUEUE_PATTERN, pattern_size, job->size, 0, NULL, NULL));
    if (job->what == NEW_QUEUE)
        CL_OK(
            clReleaseCommandQueue(clCreateCommandQueueWithProperties(context, device, NULL, NULL)));
    if (job->what == NEW_EVENT) mark();
    if (job->waits) bench_opencl_finish();
    return true;
}

void bench_opencl_finish(void)
{
    CL_OK(clFinish(queue));
}

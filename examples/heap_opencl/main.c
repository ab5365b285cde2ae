/* A heap in a program that has its own OpenCL context, queue, buffer and kernels. */
#include <CL/cl.h>
#include <err.h>
#include <mc/mc.h>
#include <stdio.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))
#define CHECK_CL(call) check_cl(call, __LINE__)

enum { LIST_COUNT = 4096 };

extern const char kernel_source[]; /* the text of lists.cl */

static void check_cl(cl_int error, int line)
{
    if (error != CL_SUCCESS) errx(1, "line %d: OpenCL error %d", line, error);
}

static cl_program build(cl_context context, cl_device_id id, const char *options)
{
    cl_int error;
    const char *source = kernel_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    CHECK_CL(error);
    error = clBuildProgram(program, 1, &id, options, NULL, NULL);
    if (error == CL_SUCCESS) return program;
    static char log[1 << 16];
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    errx(1, "OpenCL error %d in the build\n%s", error, log);
}

/* Gives the number of live blocks after the kernel. */
static size_t run(cl_command_queue queue, cl_program program, const char *name, mc_heap *heap,
                  cl_mem lists)
{
    cl_int error;
    size_t items = LIST_COUNT, group = 64;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    CHECK_CL(error);
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, mc_heap_address(heap)));
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof(cl_mem), &lists));
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    CHECK_CL(clFinish(queue)); /* the library cannot wait for a queue that it does not know */
    CHECK_CL(clReleaseKernel(kernel));

    uint64_t blocks;
    CHECK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &blocks));
    return blocks;
}

static bool lists_are_right(cl_command_queue queue, cl_program program, mc_heap *heap, cl_mem lists)
{
    static cl_ulong sums[LIST_COUNT];
    size_t made = run(queue, program, "build_lists", heap, lists);
    size_t left = run(queue, program, "sum_and_free", heap, lists);
    CHECK_CL(clEnqueueReadBuffer(queue, lists, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));

    size_t nodes = 0, wrong = 0;
    for (size_t id = 0; id < LIST_COUNT; id++) {
        size_t length = id % 16 + 1;
        nodes += length;
        wrong += sums[id] != length * id + length * (length - 1) / 2;
    }
    printf("%zu nodes made, %zu left, %zu wrong sums\n", made, left, wrong);
    return made == nodes && left == 0 && wrong == 0;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] != '-' || argv[1][1] == '-')
        errx(2,
             "give the build options, with the folder above mc/, such as '-I /usr/local/include'");

    mc_device *hardware, *device;
    void *native_id;
    CHECK(mc_device_find("opencl", 0, &hardware));
    CHECK(mc_device_native(hardware, NULL, &native_id));
    cl_device_id id = native_id;

    cl_int error;
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
    CHECK_CL(error);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, id, NULL, &error);
    CHECK_CL(error);
    cl_mem lists = clCreateBuffer(context, 0, LIST_COUNT * sizeof(cl_ulong), NULL, &error);
    CHECK_CL(error);
    cl_program program = build(context, id, argv[1]);

    /* The heap must lie in the context of the kernels that use it. */
    mc_heap *heap;
    CHECK(mc_device_wrap(hardware, context, &device));
    CHECK(mc_heap_create(device, 4 << 20, &heap));
    bool right = lists_are_right(queue, program, heap, lists);
    CHECK(mc_heap_destroy(heap));

    CHECK_CL(clReleaseProgram(program));
    CHECK_CL(clReleaseMemObject(lists));
    CHECK_CL(clReleaseCommandQueue(queue));
    CHECK_CL(clReleaseContext(context));
    return right ? 0 : 1;
}

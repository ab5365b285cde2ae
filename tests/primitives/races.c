/* Runs the conformance suite's block kernels through cl_mem, which is all that Oclgrind has. It
 * reports races on stderr, and does not change the exit status for them.
 *
 *   oclgrind --data-races --uniform-writes primitives_races WIDTH ITEMS GROUP [BARRIER]
 *
 * BARRIER plants a fault: the primitives lose the barrier with that number, counted from 1. */
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "block_model.h"

extern const char kernel_header[];

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
} session;

static void check(cl_int status)
{
    if (status != CL_SUCCESS) errx(1, "OpenCL error %d", status);
}

static void remove_barrier(char *header, unsigned long number)
{
    static const char *const barriers[] = {"mc_barrier();", "mc_team_sync(WIDTH);"};
    for (char *at = strstr(header, "MC_KERNEL_PRIMITIVES_H"); *at; at++) {
        for (size_t i = 0; i < 2; i++) {
            size_t length = strlen(barriers[i]);
            if (strncmp(at, barriers[i], length) != 0 || --number) continue;
            memset(at, ' ', length - 1);
            return;
        }
    }
    errx(2, "there are not that many barriers");
}

/* The optimiser and the inliner make LLVM intrinsics that Oclgrind does not have. */
static void build(session *own, const char *header, block_shape shape)
{
    cl_int status;
    char options[100];
    snprintf(options, sizeof options, "%s -cl-opt-disable -Dalways_inline=unused",
             block_options(shape));
    const char *after_include = strchr(strstr(block_kernels, "#include"), '\n');
    const char *texts[] = {header, after_include};
    own->program = clCreateProgramWithSource(own->context, 2, texts, NULL, &status);
    check(status);
    if (clBuildProgram(own->program, 0, NULL, options, NULL, NULL) == CL_SUCCESS) return;
    static char log[1 << 20];
    check(clGetProgramBuildInfo(own->program, own->device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                NULL));
    errx(1, "%s", log);
}

static cl_mem pass_buffer(session *own, cl_kernel kernel, cl_uint index, const void *words,
                          size_t size)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(own->context, CL_MEM_COPY_HOST_PTR, size, (void *)words, &status);
    check(status);
    check(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
    return buffer;
}

static void run(const block_launch *launch, void *data)
{
    session *own = data;
    cl_int status;
    cl_kernel kernel = clCreateKernel(own->program, launch->kernel, &status);
    check(status);
    cl_mem in = pass_buffer(own, kernel, 0, launch->in, launch->in_bytes);
    cl_mem out = pass_buffer(own, kernel, 1, launch->out, launch->out_bytes);
    size_t items = launch->groups * launch->group_size;
    check(clEnqueueNDRangeKernel(own->queue, kernel, 1, NULL, &items, &launch->group_size, 0, NULL,
                                 NULL));
    check(clEnqueueReadBuffer(own->queue, out, CL_TRUE, 0, launch->out_bytes, launch->out, 0, NULL,
                              NULL));
    check(clReleaseMemObject(in));
    check(clReleaseMemObject(out));
    check(clReleaseKernel(kernel));
}

static void open_session(session *own)
{
    cl_int status;
    cl_platform_id platform;
    char name[64];
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (strcmp(name, "Oclgrind") != 0) errx(1, "this must run under oclgrind, not on %s", name);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &own->device, NULL));
    own->context = clCreateContext(NULL, 1, &own->device, NULL, NULL, &status);
    check(status);
    own->queue = clCreateCommandQueue(own->context, own->device, 0, &status);
    check(status);
}

static uint32_t read_number(const char *text)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (*end || number < 1 || number > 1024) errx(2, "\"%s\" is no number from 1 to 1024", text);
    return (uint32_t)number;
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) errx(2, "the operands are WIDTH ITEMS GROUP [BARRIER]");
    block_shape shape = {read_number(argv[1]), read_number(argv[2]), read_number(argv[3])};
    if (shape.group % shape.width) errx(2, "WIDTH must divide GROUP");
    char *header = strdup(kernel_header);
    if (!header) err(1, "strdup");
    if (argc == 5) remove_barrier(header, read_number(argv[4]));

    session own;
    open_session(&own);
    build(&own, header, shape);
    free(header);
    const char *difference = block_check(shape, 1, run, &own);
    if (difference) errx(1, "%s", difference);
    return 0;
}

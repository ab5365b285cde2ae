/* Calls to the system, which is the native CPU's driver, and to OpenCL. All take and give only
 * words, so one signature forwards any of them. Calls that release something never fail here: their
 * caller could do nothing about it. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/mman.h>
#include <stddef.h>

#include "inject.h"

typedef intptr_t word;
#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i
typedef word forwarded(WORDS);

enum { CL_OUT_OF_HOST_MEMORY = -6 };

static forwarded *find(const char *name)
{
    bool is_opencl = name[0] == 'c' && name[1] == 'l';
    void *library = is_opencl ? dlopen("libOpenCL.so.1", RTLD_NOW) : RTLD_NEXT;
    return (forwarded *)dlsym(library, name);
}

/* `failure` is the result of a refused call. `effect` follows the library's other calls. */
#define INTERPOSE(name, kind, failure, effect) \
    INTERPOSED word interposed_##name(WORDS) __asm__(#name); \
    word interposed_##name(WORDS) \
    { \
        static forwarded *_Atomic real; /* orders nothing */ \
        if (!real) real = find(#name); \
        bool ours = CALLED_BY_LIBRARY(); \
        if (ours && inject_is_due(kind, #name)) return (failure); \
        word result = real(a, b, c, d, e, f, g, h, i); \
        if (ours) (effect); \
        return result; \
    }

#define NONE ((void)0)
#define NEVER FAULT_KINDS

/* The system */

#define SETS_ERRNO(name, error, failure) \
    INTERPOSE(name, SYSTEM_CALL, (errno = error, failure), NONE)
#define GIVES_ERRNO(name, error) INTERPOSE(name, SYSTEM_CALL, error, NONE)

SETS_ERRNO(ftruncate, ENOSPC, -1)
SETS_ERRNO(getentropy, ENOSYS, -1)
SETS_ERRNO(madvise, ENOMEM, -1)
SETS_ERRNO(memfd_create, EMFILE, -1)
SETS_ERRNO(mkdtemp, ENOSPC, 0)
SETS_ERRNO(mprotect, ENOMEM, -1)
SETS_ERRNO(open, EMFILE, -1)
SETS_ERRNO(openat, EMFILE, -1)
SETS_ERRNO(fopen, EMFILE, 0)
SETS_ERRNO(write, ENOSPC, -1)
GIVES_ERRNO(posix_spawnp, EAGAIN)
GIVES_ERRNO(pthread_create, EAGAIN)
INTERPOSE(dlopen, SYSTEM_CALL, real((word) "/dev/null", b, c, d, e, f, g, h, i), NONE)
INTERPOSE(mmap, SYSTEM_CALL, (errno = ENOMEM, -1),
          inject_count(MAPPED_BYTES, result == -1 || d & MAP_FIXED ? 0 : b))
INTERPOSE(munmap, NEVER, 0, inject_count(MAPPED_BYTES, -b))

/* The C library takes a block for every 32 exit handlers, whoever's they are, and keeps it. The
 * effect rules out a tail call, so that the block is put down to this program. */
INTERPOSE(__cxa_atexit, ONE_ALLOCATION, -1, inject_count(HOST_BLOCKS, 0))

/* OpenCL */

#define QUERY(name) INTERPOSE(name, DRIVER_SHORTAGE, CL_OUT_OF_HOST_MEMORY, NONE)
#define ADDS(name, count) \
    INTERPOSE(name, DRIVER_SHORTAGE, CL_OUT_OF_HOST_MEMORY, \
              inject_count(DRIVER_OBJECTS, (int)result == 0 && (count)))
#define CREATES(name, code) \
    INTERPOSE(name, DRIVER_SHORTAGE, (code) ? (*(int *)(code) = CL_OUT_OF_HOST_MEMORY, 0) : 0, \
              inject_count(DRIVER_OBJECTS, result != 0))
#define RELEASES(name) INTERPOSE(name, NEVER, 0, inject_count(DRIVER_OBJECTS, -1))

QUERY(clBuildProgram)
QUERY(clFinish)
QUERY(clFlush)
QUERY(clGetCommandQueueInfo)
QUERY(clGetContextInfo)
QUERY(clGetDeviceIDs)
QUERY(clGetDeviceInfo)
QUERY(clGetEventInfo)
QUERY(clGetEventProfilingInfo)
QUERY(clGetKernelWorkGroupInfo)
QUERY(clGetPlatformIDs)
QUERY(clGetPlatformInfo)
QUERY(clGetProgramBuildInfo)
QUERY(clGetProgramInfo)
QUERY(clSetEventCallback)
QUERY(clSetKernelArg)
QUERY(clSetKernelArgSVMPointer)
QUERY(clSetKernelExecInfo)
QUERY(clWaitForEvents)
ADDS(clEnqueueBarrierWithWaitList, d)
ADDS(clEnqueueMarkerWithWaitList, d)
ADDS(clEnqueueNDRangeKernel, i)
ADDS(clEnqueueSVMMemFill, h)
ADDS(clEnqueueSVMMemcpy, h)
ADDS(clEnqueueSVMMigrateMem, h)
ADDS(clRetainCommandQueue, 1)
ADDS(clRetainContext, 1)
ADDS(clRetainEvent, 1)
CREATES(clCreateCommandQueueWithProperties, d)
CREATES(clCreateContext, f)
CREATES(clCreateKernel, c)
CREATES(clCreateProgramWithBinary, g)
CREATES(clCreateProgramWithSource, e)
CREATES(clSVMAlloc, (word)0)
RELEASES(clReleaseCommandQueue)
RELEASES(clReleaseContext)
RELEASES(clReleaseEvent)
RELEASES(clReleaseKernel)
RELEASES(clReleaseProgram)
RELEASES(clSVMFree)

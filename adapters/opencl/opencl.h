/* The OpenCL adapter's objects, and what its files share.
 *
 * Locks nest in this order: function, context memory, context streams, stream. A forked child takes
 * none of them, since every slot refuses it first. */
#ifndef OPENCL_ADAPTER_H
#define OPENCL_ADAPTER_H

#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "kit.h"

/* opencl_<slot> fills that slot. */
#define OPENCL_DECLARE_SLOT(name, parameters) mc_status opencl_##name parameters;
#define OPENCL_SKIP(...)
MC_SLOTS(OPENCL_SKIP, OPENCL_DECLARE_SLOT)

#define OPENCL_ALIGNMENT 256

/* One device, shared by the adapter's own context and by those that callers wrap. */
typedef struct opencl_hardware {
    SLIST_ENTRY(opencl_hardware) link;
    cl_platform_id platform;
    cl_device_id id;
    cl_device_svm_capabilities svm;
    cl_version language; /* the newest OpenCL C that it compiles; 0 without a compiler */
    bool is_cpu;
    bool migrates;
    bool is_pocl; /* compiles at launch, and all but its compiler keeps working during exit */
    bool reports_free_bytes;
    uint32_t max_group_size;
    uint64_t total_bytes;
    uint64_t max_allocation_bytes;
    _Atomic uint64_t allocated_bytes; /* a budget, which orders nothing */

    pthread_mutex_t lock; /* for this list, and for opening its members */
    SLIST_HEAD(, mc_context) contexts;
} opencl_hardware;

typedef struct {
    uintptr_t start; /* aligned, so up to OPENCL_ALIGNMENT above the driver's pointer */
    size_t size;
    mc_memory_kind kind;
    char *driver_pointer;
} opencl_allocation;

/* A context's live allocations by rising address. The driver's pointers are also in an array of
 * their own, which is the form that CL_KERNEL_EXEC_INFO_SVM_PTRS takes. */
typedef struct {
    pthread_rwlock_t lock;
    opencl_allocation *allocations;
    void **driver_pointers;
    size_t count, capacity;
    uint64_t version; /* rises with every change */
} opencl_memory;

struct mc_context {
    opencl_hardware *hardware;
    SLIST_ENTRY(mc_context) link;
    _Atomic(cl_context) native; /* NULL until first use; read it through opencl_open */
    atomic_bool exposed;        /* the caller can reach it, and so may have SVM of its own */
    _Atomic cl_int fault;       /* why queued work failed, after which no more is taken */
    opencl_memory memory;

    pthread_mutex_t streams_lock;
    LIST_HEAD(, mc_stream) streams;
    atomic_size_t launch_count; /* of all streams; lowering it publishes the launch's fault */
};

typedef struct opencl_launch {
    cl_event event;
    uint64_t memory_version; /* of the list of allocations that it was given */
    bool is_one_group;
    STAILQ_ENTRY(opencl_launch) link;
} opencl_launch;

struct mc_stream {
    mc_context *context;
    cl_command_queue queue;
    LIST_ENTRY(mc_stream) link;
    pthread_mutex_t lock;
    STAILQ_HEAD(, opencl_launch) launches; /* whose outcome has not been seen, oldest first */
    bool may_poll;                         /* its creator has more than one CPU */
};

struct mc_module {
    mc_context *context;
    cl_program program;
    pthread_mutex_t lock;
    SLIST_HEAD(, mc_function) functions;
};

/* error.c. Each gives MC_OK for CL_SUCCESS, and otherwise sets a cause that names `call`. */
mc_status opencl_check(cl_int code, const char *call);
/* For calls that wait for work or ask about it, where an error means that the work failed. */
mc_status opencl_check_work(mc_context *context, cl_int code, const char *call);

#define OPENCL_CALL(function, ...) opencl_check(function(__VA_ARGS__), #function)

/* As opencl_require_driver, and refuses a context in which work has failed. */
mc_status opencl_require_working(mc_context *context);

/* process.c */
mc_status opencl_watch_forks(void);
mc_status opencl_watch_exit(void); /* once the drivers are loaded */
/* Refuses a forked child, and a driver that exit may have destroyed. */
mc_status opencl_require_driver(const mc_context *context);
/* Around whatever may run the driver's compiler. Another thread may be the one that leaves. */
mc_status opencl_enter_compiler(void);
void opencl_leave_compiler(void);

/* discover.c. The text comes from malloc. */
mc_status opencl_device_text(cl_device_id device, cl_device_info key, char **text);

/* context.c */
mc_context *opencl_new_context(opencl_hardware *hardware, cl_context native);
mc_status opencl_open(mc_context *context, cl_context *native);

/* memory.c. Whether one of the adapter's allocations holds the whole range; `found` may be NULL. */
bool opencl_find_allocation(mc_context *context, const void *ptr, size_t size,
                            opencl_allocation *found);

/* stream.c. Hands the commands that have been queued to the device. */
mc_status opencl_flush(mc_stream *stream);

/* outcome.c. A stream is watched for all its life. */
void opencl_watch_stream(mc_stream *stream);
void opencl_forget_stream(mc_stream *stream);
/* Takes over a queued launch, so that a later wait reports its failure. */
void opencl_track_launch(mc_stream *stream, opencl_launch *launch);
/* Watches launches of one group for a moment, since those often end sooner than a thread that
 * sleeps in the driver is woken. A CPU device needs the caller's core for larger ones. */
void opencl_poll_launches(mc_stream *stream);
/* Waits for the launches that were given an older list of allocations, unless work has failed. */
void opencl_await_launches(mc_context *context, uint64_t memory_version);
/* These check a call that waits and one that queues. Each also reports a launch that has failed. */
mc_status opencl_check_wait(mc_context *context, cl_int code, const char *call);
mc_status opencl_check_queued(mc_stream *stream, cl_int code, const char *call);

#define OPENCL_QUEUE(stream, function, ...) \
    opencl_check_queued(stream, function((stream)->queue, __VA_ARGS__), #function)

/* One end of a copy. */
typedef struct {
    char *first;
    size_t pitch;
    bool is_known; /* all rows lie in this allocation */
    opencl_allocation allocation;
} opencl_rows;

/* rectangle.c. One end is known, and the other too unless it is ordinary memory. Gives false if the
 * driver refused; part of the copy may then be queued. */
bool opencl_copy_rectangle(mc_stream *stream, const opencl_rows *to, const opencl_rows *from,
                           size_t width, size_t height);

#endif

/* Adapters and devices. The first call here finds them, as MC_ADAPTERS directs. Devices are
 * borrowed and live as long as the process. */
#ifndef MC_API_DEVICE_H
#define MC_API_DEVICE_H

#include "types.h"

/* The first device of mc_device_list. With MC_ADAPTERS unset, that is a CUDA GPU, else an OpenCL
 * GPU, else the native CPU. MC_ERROR_NO_DEVICE comes with each adapter's reason. */
MC_API mc_status mc_device_default(mc_device **device);

/* For mc_device_for_rank: the rank that the launcher put in the environment (Open MPI, MPICH, Slurm
 * and others), or else 0. */
#define MC_LOCAL_RANK (-1)

/* A device for one of a job's processes on this machine. Ranks go round the devices that have the
 * default one's adapter and type, in the order of mc_device_list. It can be used before MPI_Init,
 * and does not change the current CUDA context. */
MC_API mc_status mc_device_for_rank(int local_rank, mc_device **device);

/* Stores up to `capacity` devices in order of preference, and in `count` how many there are.
 * `devices` may be NULL when `capacity` is 0. */
MC_API mc_status mc_device_list(mc_device **devices, size_t capacity, size_t *count);

/* The product's name. Empty for NULL. */
MC_API const char *mc_device_name(const mc_device *device);

/* The adapter's name, such as "cuda", "opencl" or "native_cpu". Empty for NULL. */
MC_API const char *mc_device_adapter(const mc_device *device);

/* The values of MC_DEVICE_TYPE. */
typedef enum { MC_DEVICE_CPU, MC_DEVICE_GPU, MC_DEVICE_OTHER } mc_device_type;

/* What mc_device_get can tell. */
typedef enum {
    MC_DEVICE_TYPE,                 /* an mc_device_type */
    MC_DEVICE_ORDINAL,              /* its index in MC_ADAPTERS; on CUDA, the driver's ordinal */
    MC_DEVICE_COMPUTE_UNITS,        /* multiprocessors, or worker threads */
    MC_DEVICE_WARP_SIZE,            /* work-items that act together; 1 where none do */
    MC_DEVICE_MAX_GROUP_SIZE,       /* a kernel with many registers may allow less */
    MC_DEVICE_MAX_ALLOCATION_BYTES, /* the largest single allocation, and so the largest heap */
    MC_DEVICE_PAGE_BYTES,           /* the unit of mc_address_map; 0 without MC_CAN_MAP_PAGES */
    MC_DEVICE_TOTAL_BYTES,          /* of device memory */
    MC_DEVICE_FREE_BYTES, /* needs MC_CAN_REPORT_FREE_BYTES; may create the driver's context */
    MC_DEVICE_IS_CURRENT, /* 1 if the calling thread's current CUDA context is on this device */
    MC_DEVICE_IS_HOST     /* 1 if its device memory is ordinary memory of this process */
} mc_device_key;

/* One fact about the device. Only MC_DEVICE_FREE_BYTES and MC_DEVICE_IS_CURRENT change. */
MC_API mc_status mc_device_get(mc_device *device, mc_device_key key, uint64_t *value);

/* What only some devices can do. Calls that need one are MC_ERROR_UNSUPPORTED without it. */
typedef enum {
    MC_CAN_BUILD,             /* mc_program_build finds a compiler */
    MC_CAN_HOST_MEMORY,       /* MC_MEMORY_HOST */
    MC_CAN_SHARED_MEMORY,     /* MC_MEMORY_SHARED */
    MC_CAN_REPORT_FREE_BYTES, /* MC_DEVICE_FREE_BYTES */
    MC_CAN_MAP_PAGES,         /* mc_address_reserve, mc_heap_grow, pools that grow in place */
    MC_CAN_SHARE,             /* blocks shared with another process */
    MC_CAN_WRAP,              /* the calls that take or give native handles */
    MC_CAN_CAPTURE,           /* allocation while a stream is captured into a graph */
    MC_CAN_ADVISE,            /* mc_advise */
    MC_CAN_PLACE              /* huge pages and a NUMA node for a pool */
} mc_capability;

/* MC_OK, or MC_ERROR_UNSUPPORTED with the reason in mc_last_error(). */
MC_API mc_status mc_device_supports(mc_device *device, mc_capability capability);

/* What became of an adapter's file. */
typedef enum {
    MC_ADAPTER_LOADED,     /* it may still have no devices */
    MC_ADAPTER_DESELECTED, /* by MC_ADAPTERS, or hidden by an earlier one; never opened */
    MC_ADAPTER_REFUSED
} mc_adapter_state;

/* One file that discovery came across. The strings live as long as the process. */
typedef struct {
    const char *name;
    const char *path;
    const char *reason; /* why it, or some of its devices, cannot be used; one a line, or empty */
    mc_adapter_state state;
    size_t device_count;
} mc_adapter_info;

/* Lists adapters as mc_device_list lists devices. */
MC_API mc_status mc_adapter_list(mc_adapter_info *adapters, size_t capacity, size_t *count);

#endif

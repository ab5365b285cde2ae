/* Handles and types that several parts of the API share. */
#ifndef MC_API_TYPES_H
#define MC_API_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define MC_API extern "C" __attribute__((visibility("default")))
#define MC_INLINE inline
#else
#define MC_API __attribute__((visibility("default")))
#define MC_INLINE static inline
#endif

/* A GPU or CPU, as one adapter sees it. Borrowed, and lives as long as the process. */
typedef struct mc_device mc_device;

/* Runs copies, launches and algorithms on one device, in order. */
typedef struct mc_queue mc_queue;

/* A point in a queue's work. */
typedef struct mc_event mc_event;

/* Memory of one kind on one device, from which the host allocates blocks. */
typedef struct mc_pool mc_pool;

/* Device memory from which kernels allocate blocks. */
typedef struct mc_heap mc_heap;

/* Kernels that are built and loaded for one device. */
typedef struct mc_program mc_program;

/* A kernel of a program, which it does not outlive. */
typedef struct mc_kernel mc_kernel;

/* What a call returns. After any but MC_OK, mc_last_error() has the cause. */
typedef enum {
    MC_OK = 0,
    MC_ERROR_INVALID_ARGUMENT, /* a bad argument, or a bad value in the environment */
    MC_ERROR_OUT_OF_MEMORY,    /* on the device or the host; the call may be tried again */
    MC_ERROR_NO_DEVICE,        /* none is selected, or none is the one asked for */
    MC_ERROR_UNSUPPORTED,      /* by this device, its driver or its adapter */
    MC_ERROR_BUILD,            /* kernel source did not compile */
    MC_ERROR_DEVICE            /* the driver failed, or a kernel faulted */
} mc_status;

/* Where memory lies, and who may use it directly. */
typedef enum {
    MC_MEMORY_DEVICE, /* kernels use it; the host reaches it through mc_copy */
    MC_MEMORY_HOST,   /* pinned: the host uses it, kernels reach it, and copies do not block */
    MC_MEMORY_SHARED  /* both use it, and it migrates to where it is used */
} mc_memory_kind;

/* Scalars: signed and unsigned integers, IEEE floats, and bfloat16. The number is their bits. */
typedef enum {
    MC_I8,
    MC_U8,
    MC_I16,
    MC_U16,
    MC_I32,
    MC_U32,
    MC_I64,
    MC_U64,
    MC_F16,
    MC_BF16,
    MC_F32,
    MC_F64
} mc_type;

#endif

/* Handles and types that several parts of the API share. */
#ifndef MC_API_TYPES_H
#define MC_API_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define MC_API extern "C" __attribute__((visibility("default")))
#else
#define MC_API __attribute__((visibility("default")))
#endif

typedef struct mc_device mc_device;
typedef struct mc_queue mc_queue;
typedef struct mc_event mc_event;
typedef struct mc_pool mc_pool;
typedef struct mc_heap mc_heap;
typedef struct mc_program mc_program;
typedef struct mc_kernel mc_kernel;

typedef enum {
    MC_OK = 0,
    MC_ERROR_INVALID_ARGUMENT,
    MC_ERROR_OUT_OF_MEMORY,
    MC_ERROR_NO_DEVICE,
    MC_ERROR_UNSUPPORTED,
    MC_ERROR_BUILD,
    MC_ERROR_DEVICE
} mc_status;

typedef enum {
    MC_MEMORY_DEVICE, /* kernels use it; the host reaches it through mc_copy */
    MC_MEMORY_HOST,   /* pinned: the host uses it, kernels reach it, and copies do not block */
    MC_MEMORY_SHARED  /* both use it, and it migrates to where it is used */
} mc_memory_kind;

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

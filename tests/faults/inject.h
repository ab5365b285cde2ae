/* Makes what the loader and the adapters call fail on cue, and counts what they hold. The program
 * exports its own versions of those functions. Calls by drivers and by the test are left alone. */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ONE_ALLOCATION,  /* by malloc and its kin, also within the C library */
    ALL_ALLOCATIONS, /* that one and every later one */
    SYSTEM_CALL,
    DRIVER_SHORTAGE, /* the driver says that it is out of memory */
    DRIVER_ERROR,    /* the CUDA driver gives CUDA_ERROR_UNKNOWN */
    FAULT_KINDS
} fault_kind;

/* Makes the calling thread the one that is disturbed and counted, until it ends. */
void inject_into_this_thread(void);

/* The nth event of the kind, counted from 1, fails. */
void inject_arm(fault_kind kind, uint64_t nth);

/* Gives what has failed since, or NULL. */
const char *inject_disarm(void);

typedef enum { HOST_BLOCKS, MAPPED_BYTES, DESCRIPTORS, DRIVER_OBJECTS, RESOURCES } resource;

typedef struct {
    int64_t held[RESOURCES];
} tally;

tally inject_tally(void);

/* For the interposed functions */

#define INTERPOSED __attribute__((visibility("default")))
#define CALLED_BY_LIBRARY() inject_is_library(__builtin_return_address(0))

bool inject_is_library(void *caller);
bool inject_is_due(fault_kind kind, const char *function);
void inject_count(resource what, int64_t change);

#endif

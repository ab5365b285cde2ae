/* One call of a device-wide algorithm, as C values. The package has checked that the arrays' types
 * and lengths suit each other. */
#ifndef BINDING_JOB_H
#define BINDING_JOB_H

#include "buffer.h"

typedef struct {
    void *data;
    size_t count; /* of all items */
    size_t bytes;
    size_t row_bytes; /* what moves with each key or flag */
    mc_type type;
} job_array;

/* Each list holds the arguments of its kind, in order. None gives zeros. */
typedef struct {
    job_array arrays[6];
    const char *bodies[2];
    const void *values[2]; /* in host memory */
    size_t numbers[3];
    mc_bins *channels;
    size_t channel_count;
    uint32_t
        open_channels; /* a bit for each whose counts have one more bin, for all other samples */
    mc_queue *queue;
    uint64_t *counts; /* in device memory */
} job;

typedef struct {
    const char *name;
    /* A letter for each argument after the queue: a for a Buffer, b for a body, v for a value's
     * bytes, n for a number, and c for a list of histogram channels. Brackets make a tuple. */
    const char *signature;
    mc_status (*run)(const job *job);
    size_t counts;       /* how many the algorithm gives, which become the call's result */
    const char *if_none; /* the ValueError for a count that is no position in the first array */
    bool builds;         /* on the native CPU, even when no body is given */
} algorithm;

/* Ended by an entry with no name. */
extern const algorithm algorithms[];

#endif

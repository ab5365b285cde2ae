/* The algorithms after their checks. Each public call, in calls/, becomes one of a few jobs.
 *
 * An adapter overrides a job by defining adapter_<job>, and passes what it does not cover to
 * kit_portable_<job>. Either fails with kit_fail, and before it writes anything. In a job:
 * - No size wraps. Pointers are aligned for their element, and NULL only where marked.
 * - Outputs overlap nothing, except that one marked "in place" may equal its input.
 * - There is at least one item, except where marked. */
#ifndef KIT_ALGORITHMS_JOBS_H
#define KIT_ALGORITHMS_JOBS_H

#include "algorithms/element.h"
#include "queue.h"

typedef struct {
    mc_op op;
    const mc_map *map; /* or NULL */
    const void *in;
    size_t n;
    void *out;
} kit_reduce_job;

typedef struct {
    mc_op op; /* min or max, not widened */
    const void *in;
    size_t n;
    void *value;     /* or NULL */
    uint64_t *index; /* or NULL */
} kit_extreme_job;

typedef struct {
    mc_op op;
    const void *in;
    size_t n;
    const uint64_t *offsets; /* unchecked */
    size_t segments;         /* at least one */
    void *out;
} kit_segmented_reduce_job;

typedef struct {
    mc_equality equality;
    mc_op op;
    const void *keys;
    const void *values; /* NULL for run lengths: `op` is mc_sum(MC_U64), and each value is 1 */
    size_t n;
    void *out_keys; /* or NULL */
    void *out_values;
    uint64_t *count;
} kit_reduce_by_key_job;

typedef struct {
    mc_op op;
    mc_scan_options options;
    const void *in;
    size_t n;
    void *out; /* in place */
} kit_scan_job;

typedef enum { KIT_BY_FLAGS, KIT_BY_PREDICATE, KIT_BY_RUN } kit_selector;

typedef struct {
    kit_selector by;
    unsigned parts; /* written to `out`: 1 selects, 2 and 3 partition */
    const uint8_t *flags;
    mc_predicate predicates[2]; /* the second for three parts */
    mc_equality equality;
    size_t item_size;
    const void *in; /* of any alignment with flags */
    size_t n;
    void *out;         /* in place */
    size_t value_size; /* 0 unless by run */
    const void *values;
    void *out_values; /* in place */
    uint64_t *counts; /* two for three parts */
} kit_select_job;

/* One channel. Its counts are zeroed by the job. */
typedef struct {
    mc_type type;
    const void *in; /* the channel's first sample */
    size_t n;
    size_t stride; /* in samples */
    mc_bins bins;  /* at least one; lower < upper, or edges that never fall and hold no NaN */
} kit_histogram_channel;

typedef struct {
    const kit_histogram_channel *channels;
    size_t channel_count; /* at least one */
} kit_histogram_job;

typedef struct {
    mc_map map;
    const void *in;
    size_t n;
    void *out; /* in place */
} kit_transform_job;

typedef struct {
    mc_element element;
    const char *body; /* or NULL */
    mc_neighbour neighbour;
    const void *in;
    size_t n;
    void *out; /* in place */
} kit_adjacent_job;

typedef struct {
    const mc_batched_copy *copies;
    size_t count;
} kit_copy_batch_job;

/* In the sort family a built-in order always has begin_bit and end_bit set, and has_bit_range only
 * if they leave bits out. A custom order is never descending. Values have any alignment, and are
 * NULL if value_size is 0. */
typedef struct {
    mc_order order; /* over at least one bit */
    void *keys;
    void *values;
    size_t value_size;
    size_t n;                /* at least two */
    const uint64_t *offsets; /* unchecked; NULL for a plain sort */
    size_t segments;         /* at least one, with offsets */
} kit_sort_job;

typedef struct {
    mc_order order;            /* over at least one bit */
    mc_sequence first, second; /* neither is empty */
    size_t value_size;
    void *out_keys;
    void *out_values;
} kit_merge_job;

typedef struct {
    mc_order order; /* over at least one bit */
    mc_sequence in;
    size_t value_size;
    size_t k; /* from 1 to in.n */
    void *out_keys;
    void *out_values;
} kit_top_k_job;

/* clang-format off */
#define KIT_JOBS(JOB) \
    JOB(reduce) JOB(extreme) JOB(segmented_reduce) JOB(reduce_by_key) JOB(scan) JOB(select) \
    JOB(histogram) JOB(transform) JOB(adjacent) JOB(copy_batch) JOB(sort) JOB(merge) JOB(top_k)
/* clang-format on */

/* kit_run_<job> is the adapter's if it has one, else the portable one. The adapter's is hidden, so
 * that no function of a user's program can stand in for it. */
#define KIT_DECLARE_JOB(name) \
    __attribute__((weak, visibility("hidden"))) \
    mc_status adapter_##name(mc_queue *queue, const kit_##name##_job *job); \
    mc_status kit_portable_##name(mc_queue *queue, const kit_##name##_job *job); \
    static inline mc_status kit_run_##name(mc_queue *queue, const kit_##name##_job *job) \
    { \
        return adapter_##name ? adapter_##name(queue, job) : kit_portable_##name(queue, job); \
    }
KIT_JOBS(KIT_DECLARE_JOB)

#endif

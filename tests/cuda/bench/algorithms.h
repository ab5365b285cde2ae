/* What the GPU benchmark of the device-wide algorithms asks of each contender. */
#ifndef BENCH_GPU_ALGORITHMS_H
#define BENCH_GPU_ALGORITHMS_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    REDUCE,
    ARGMIN,
    SUM_OF_SQUARES,
    SEGMENTED_REDUCE,
    REDUCE_BY_KEY,
    RUN_LENGTH_ENCODE,
    INCLUSIVE_SCAN,
    EXCLUSIVE_SCAN_64,
    SCAN_BY_KEY,
    SELECT_FLAGGED,
    SELECT_ODD,
    UNIQUE,
    PARTITION,
    HISTOGRAM_EVEN,
    HISTOGRAM_RANGE,
    ADJACENT_DIFFERENCE,
    SQUARE,
    COPY_BATCH,
    MERGE,
    SORT,
    SORT_64,
    SORT_PAIRS,
    MERGE_SORT,
    SEGMENTED_SORT
} algorithm;

/* Before these run, the outputs get a copy of the inputs, for a contender that sorts in place. */
#define IS_SORT(kind) ((kind) >= SORT)

typedef enum { UNIFORM, SORTED, LOW_ENTROPY, SMALL_RANGE, SKEWED, RUNS } distribution;
typedef enum { NO_SEGMENTS, TINY_SEGMENTS, EVEN_SEGMENTS, UNEVEN_SEGMENTS } segmentation;

/* A partition's first part is the odd keys, and its second the even ones below 2^31.
 * Even bins span 0 to UINT32_MAX. */
enum { BINS = 256 };

/* Pointers are to device memory, and each output has room for `n` items of 8 bytes. Keys are
 * uint32_t unless the algorithm's name says 64. A merge takes n / 2 keys from the start, and the
 * rest from n / 8. */
typedef struct {
    algorithm kind;
    size_t n, segments;
    void *keys, *out;
    uint32_t *values, *out_values;
    uint8_t *flags;
    uint64_t *offsets;
    mc_batched_copy *copies; /* each segment of `keys` to `out` */
    uint32_t *edges;
    uint32_t host_edges[BINS + 1];
    uint64_t *results; /* BINS slots, for scalar results, counts and bins */
    uint64_t parts[2]; /* a partition's lengths, for CUB, which has an output for each */
} problem;

static inline size_t key_bytes(algorithm kind)
{
    return kind == SORT_64 || kind == EXCLUSIVE_SCAN_64 ? 8 : 4;
}

/* algorithms_data.c */

typedef struct {
    uint64_t hashes[2]; /* of `out` and `out_values` */
    uint64_t results[BINS];
} fingerprint;

void problem_open(problem *work, mc_queue *queue, size_t capacity);
void problem_pose(problem *work, mc_queue *queue, distribution keys, segmentation segments);
void problem_clear_outputs(const problem *work, mc_queue *queue);
fingerprint problem_fingerprint(const problem *work, mc_queue *queue);

/* algorithms_ours.c */

mc_status ours_run(const problem *work, mc_queue *queue);

/* algorithms_cub*.cu. These are null in the build without CUB. As in CUB, a call with no scratch
 * only says how much it needs. Histograms get 32-bit counters, with which CUB is faster. */

__attribute__((weak)) void cub_use_device(int ordinal);
__attribute__((weak)) void cub_run(const problem *work, void *stream, void *scratch, size_t *bytes);

#ifdef __cplusplus
}
#endif

#endif

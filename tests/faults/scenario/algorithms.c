/* Each device-wide algorithm, on pool blocks of just the size that it needs. After its failures it
 * must leave all arrays as an undisturbed call does. */
#include <stdlib.h>

#include "scenario.h"

typedef enum { KEYS, VALUES, OUT_KEYS, OUT_VALUES, FLAGS, OFFSETS, COUNTS, COPIES, ARRAYS } array;

enum { SEGMENTS = 3, BINS = 8 };

static mc_queue *queue;
static void *blocks[ARRAYS];
static size_t sizes[ARRAYS];
static void *inputs[ARRAYS];

static void make_arrays(size_t n)
{
    queue = open_queue();
    sizes[KEYS] = sizes[OUT_KEYS] = sizes[VALUES] = sizes[OUT_VALUES] = n * sizeof(uint32_t);
    sizes[FLAGS] = n;
    sizes[OFFSETS] = (SEGMENTS + 1) * sizeof(uint64_t);
    sizes[COUNTS] = n * sizeof(uint64_t);
    sizes[COPIES] = sizeof(mc_batched_copy);
    for (array each = 0; each < ARRAYS; each++) {
        BENCH_OK(mc_alloc(queue, sizes[each], &blocks[each]));
        inputs[each] = bench_array(sizes[each], 1);
    }
    uint64_t state = 1;
    for (size_t i = 0; i < n; i++) {
        ((uint32_t *)inputs[KEYS])[i] = bench_random(&state) % 4 * 0x3010203;
        ((uint32_t *)inputs[VALUES])[i] = (uint32_t)i;
        ((uint8_t *)inputs[FLAGS])[i] = i % 3;
    }
    for (size_t i = 0; i <= SEGMENTS; i++)
        ((uint64_t *)inputs[OFFSETS])[i] = n * i / SEGMENTS;
    *(mc_batched_copy *)inputs[COPIES] = (mc_batched_copy){blocks[OUT_KEYS], blocks[FLAGS], n};
}

static void free_arrays(void)
{
    for (array each = 0; each < ARRAYS; each++) {
        BENCH_OK(mc_free(queue, blocks[each]));
        free(inputs[each]);
    }
    BENCH_OK(mc_queue_destroy(queue));
}

static void upload_inputs(void)
{
    for (array each = 0; each < ARRAYS; each++)
        BENCH_OK(mc_copy(queue, blocks[each], inputs[each], sizes[each]));
}

static uint64_t digest_arrays(void)
{
    uint64_t digest = 0;
    for (array each = 0; each < ARRAYS; each++) {
        uint8_t *bytes = bench_array(sizes[each], 1);
        BENCH_OK(mc_copy(queue, bytes, blocks[each], sizes[each]));
        for (size_t i = 0; i < sizes[each]; i++)
            digest = digest * 0x100000001b3 + bytes[i];
        free(bytes);
    }
    return digest;
}

#define ALGORITHM(call) \
    if (!step_skip()) { \
        upload_inputs(); \
        STEP(call); \
        uint64_t disturbed = digest_arrays(); \
        upload_inputs(); \
        BENCH_OK(call); \
        if (digest_arrays() != disturbed) bench_fail("%s gave another result", #call); \
    }

#define SUM mc_sum(MC_U32)
#define EQUAL mc_equal(MC_U32)
#define ORDER mc_ascending(MC_U32)
#define ODD mc_custom_predicate(mc_scalar(MC_U32), "return x & 1;", NULL)
#define SQUARE mc_custom_map(mc_scalar(MC_U32), mc_scalar(MC_U32), "return x * x;", NULL)

static void use_folds(const void *in, size_t n, void *out, uint64_t *counts)
{
    const mc_scan_options keyed = {.keys = in, .equality = EQUAL};
    const void *values = blocks[VALUES];
    ALGORITHM(mc_reduce(queue, SUM, in, n, out))
    ALGORITHM(mc_transform_reduce(queue, SQUARE, SUM, in, n, out))
    ALGORITHM(mc_find_extreme(queue, mc_max(MC_U32), in, n, out, counts))
    ALGORITHM(mc_segmented_reduce(queue, SUM, in, n, blocks[OFFSETS], SEGMENTS, out))
    ALGORITHM(mc_reduce_by_key(queue, EQUAL, SUM, in, values, n, out, blocks[OUT_VALUES], counts))
    ALGORITHM(mc_run_length_encode(queue, EQUAL, in, n, out, counts, blocks[OFFSETS]))
    ALGORITHM(mc_inclusive_scan(queue, SUM, in, n, out))
    ALGORITHM(mc_exclusive_scan(queue, SUM, in, n, out))
    ALGORITHM(mc_scan_with(queue, SUM, &keyed, values, n, out))
}

static void use_selections(const void *in, size_t n, void *out, uint64_t *counts)
{
    const void *values = blocks[VALUES];
    ALGORITHM(mc_select_flagged(queue, 4, in, blocks[FLAGS], n, out, counts))
    ALGORITHM(mc_select_if(queue, ODD, in, n, out, counts))
    ALGORITHM(mc_unique_by_key(queue, EQUAL, in, values, 4, n, out, blocks[OUT_VALUES], counts))
    ALGORITHM(mc_partition_flagged(queue, 4, in, blocks[FLAGS], n, out, counts))
    ALGORITHM(mc_partition_if(queue, ODD, in, n, out, counts))
    ALGORITHM(mc_partition_three_way(queue, ODD, ODD, in, n, out, counts))
}

static void use_maps(const void *in, size_t n, void *out, uint64_t *counts)
{
    const uint32_t lower = 0, upper = 1 << 28, edges[] = {0, 5, 1 << 27};
    const mc_bins channel = {.bins = 2, .edges = edges, .counts = counts};
    ALGORITHM(mc_histogram_even(queue, MC_U32, in, n, &lower, &upper, BINS, counts))
    ALGORITHM(mc_histogram(queue, MC_U32, in, n, &channel, 1))
    ALGORITHM(mc_transform(queue, SQUARE, in, n, out))
    ALGORITHM(mc_adjacent_transform(queue, mc_scalar(MC_U32), NULL, MC_LEFT_NEIGHBOUR, in, n, out))
    ALGORITHM(mc_copy_batch(queue, blocks[COPIES], 1))
}

static void use_sorts(void *keys, void *values, size_t n)
{
    void *out_keys = blocks[OUT_KEYS], *out_values = blocks[OUT_VALUES];
    const mc_sequence first = {values, keys, n / 2}, second = {values, keys, n - n / 2};
    ALGORITHM(mc_sort(queue, ORDER, keys, n))
    ALGORITHM(mc_sort_pairs(queue, ORDER, keys, values, 4, n))
    ALGORITHM(mc_segmented_sort(queue, ORDER, keys, values, 4, n, blocks[OFFSETS], SEGMENTS))
    ALGORITHM(mc_merge(queue, ORDER, first, second, 4, out_keys, out_values))
    ALGORITHM(mc_top_k(queue, ORDER, keys, values, 4, n, 5, out_keys, out_values))
}

void use_a_scan(void)
{
    make_arrays(item_count);
    ALGORITHM(mc_exclusive_scan(queue, SUM, blocks[KEYS], item_count, blocks[KEYS]))
    free_arrays();
}

void use_algorithms(void)
{
    make_arrays(item_count);
    use_folds(blocks[KEYS], item_count, blocks[OUT_KEYS], blocks[COUNTS]);
    use_selections(blocks[KEYS], item_count, blocks[OUT_KEYS], blocks[COUNTS]);
    use_maps(blocks[KEYS], item_count, blocks[OUT_KEYS], blocks[COUNTS]);
    use_sorts(blocks[KEYS], blocks[VALUES], item_count);
    free_arrays();
}

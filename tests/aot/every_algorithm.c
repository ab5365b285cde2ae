/* Every algorithm, for a rehearsal and for real. Which kernels a call needs depends on its size. */
#include <err.h>
#include <mc/rehearse.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

static void fold(mc_queue *queue, size_t n, void *const *arrays)
{
    const mc_element word = mc_scalar(MC_U32);
    const mc_op sum = mc_sum(MC_U32), either = mc_custom_op(word, "return a | b;", &(uint32_t){0});
    const mc_map twice = mc_custom_map(word, word, "return 2 * x;", NULL);
    void *in = arrays[0], *beside = arrays[1], *out = arrays[2];
    CHECK(mc_reduce(queue, either, in, n, out));
    CHECK(mc_transform_reduce(queue, twice, sum, in, n, out));
    CHECK(mc_argmin(queue, MC_F32, in, n, out, arrays[3]));
    CHECK(mc_segmented_reduce(queue, either, in, n, beside, 1, out));
    CHECK(mc_reduce_by_key(queue, mc_equal(MC_U32), either, in, beside, n, out, arrays[3],
                           arrays[4]));
    CHECK(mc_run_length_encode(queue, mc_equal(MC_U32), in, n, out, arrays[3], arrays[4]));
    CHECK(mc_exclusive_scan(queue, either, in, n, out));
    CHECK(mc_transform(queue, twice, in, n, out));
    CHECK(mc_adjacent_difference(queue, MC_U32, in, n, out));
    CHECK(mc_histogram_even(queue, MC_U32, in, n, &(uint32_t){0}, &(uint32_t){8}, 2, out));
    CHECK(mc_copy_batch(queue, in, n / 8));
}

static void choose(mc_queue *queue, size_t n, void *const *arrays)
{
    const mc_predicate odd = mc_custom_predicate(mc_scalar(MC_U32), "return x & 1;", NULL);
    void *in = arrays[0], *beside = arrays[1], *out = arrays[2], *count = arrays[3];
    CHECK(mc_select_if(queue, odd, in, n, out, count));
    CHECK(mc_partition_flagged(queue, 4, in, beside, n, out, count));
    CHECK(mc_partition_three_way(queue, odd, odd, in, n, out, count));
    CHECK(mc_unique(queue, mc_equal(MC_U32), in, n, out, count));
}

static void order(mc_queue *queue, size_t n, void *const *arrays)
{
    const mc_order up = mc_ascending(MC_U32);
    const mc_order down = mc_custom_order(mc_scalar(MC_U32), "return a > b;");
    void *keys = arrays[0], *values = arrays[1];
    CHECK(mc_sort(queue, up, keys, n));
    CHECK(mc_sort_pairs(queue, down, keys, values, 24, n));
    CHECK(mc_segmented_sort(queue, down, keys, NULL, 0, n, values, 1));
    CHECK(mc_merge(queue, down, (mc_sequence){keys, NULL, n}, (mc_sequence){values, NULL, n}, 0,
                   arrays[2], NULL));
    CHECK(mc_top_k(queue, up, keys, values, 4, n, n / 8, arrays[2], arrays[3]));
}

/* The first two arrays hold zeros, and keep them. */
void mc_rehearse(mc_queue *queue, size_t n, void *const *arrays)
{
    fold(queue, n, arrays);
    choose(queue, n, arrays);
    order(queue, n, arrays);
}

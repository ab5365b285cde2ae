/* The sort family without scratch memory, and with input that breaks its promises. */
#include "sort_model.h"

KERNEL_SUITE(sort_faults);

/* The values are too large to travel with their keys, which takes the most scratch. */
enum { COUNT = 6000, VALUE_BYTES = 24 * COUNT, SEGMENTS = 400, POOL_BYTES = 16 << 20 };

typedef enum { SORT, SEGMENTED_SORT, MERGE, TOP_K, CALLS } sort_call;

typedef struct {
    sort_array keys, values, out_keys, out_values;
} call_arrays;

static sort_array random_array(size_t size)
{
    return sort_upload(sort_random_bytes(size), size, 0);
}

static call_arrays arrays_for(void *keys, size_t key_size)
{
    return (call_arrays){sort_upload(keys, COUNT * key_size, 0), random_array(VALUE_BYTES),
                         random_array(COUNT * key_size), random_array(VALUE_BYTES)};
}

static void finish_arrays(call_arrays arrays, void (*finish)(sort_array, const char *))
{
    finish(arrays.keys, "keys");
    finish(arrays.values, "values");
    finish(arrays.out_keys, "out_keys");
    finish(arrays.out_values, "out_values");
}

static mc_status make_call(sort_call call, mc_order order, call_arrays arrays, const void *offsets)
{
    unsigned char *keys = arrays.keys.device, *values = arrays.values.device;
    void *out_keys = arrays.out_keys.device, *out_values = arrays.out_values.device;
    size_t n = COUNT, key_size = arrays.keys.size / n, value_size = VALUE_BYTES / n, cut = n / 3;
    if (call == SORT) return mc_sort_pairs(queue, order, keys, values, value_size, n);
    if (call == SEGMENTED_SORT)
        return mc_segmented_sort(queue, order, keys, values, value_size, n, offsets, SEGMENTS);
    if (call == TOP_K)
        return mc_top_k(queue, order, keys, values, value_size, n, 10, out_keys, out_values);
    mc_sequence second = {keys + cut * key_size, values + cut * value_size, n - cut};
    return mc_merge(queue, order, (mc_sequence){keys, values, cut}, second, value_size, out_keys,
                    out_values);
}

/* Calls with a pool of which all but `spare` bytes are taken. */
static mc_status call_with_little(sort_call call, const void *offsets, size_t spare)
{
    mc_pool *pool;
    void *taken;
    OK(mc_pool_default(device, MC_MEMORY_DEVICE, &pool));
    OK(mc_queue_wait(queue));
    OK(mc_pool_trim(pool, 0));
    OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, POOL_BYTES));
    OK(mc_alloc(queue, POOL_BYTES - spare, &taken));

    call_arrays arrays = arrays_for(sort_random_bytes(COUNT * sizeof(float)), sizeof(float));
    mc_status status = make_call(call, floats_with_values().order, arrays, offsets);
    if (status != MC_OK || !spare) FAILS(status, MC_ERROR_OUT_OF_MEMORY, "scratch");
    finish_arrays(arrays, status == MC_OK ? sort_discard : sort_expect);

    uint64_t live;
    OK(mc_free(queue, taken));
    OK(mc_pool_get(pool, MC_POOL_LIVE_BLOCKS, &live));
    cr_assert_eq(live, 0);
    return status;
}

/* As the room grows, a call's requests fail one after another. */
Test(sort_faults, a_call_without_scratch_writes_nothing)
{
    sort_with_small_tiles();
    uint64_t *offsets = device_block((SEGMENTS + 1) * sizeof *offsets);
    OK(mc_copy(queue, offsets + SEGMENTS, &(uint64_t){COUNT}, sizeof *offsets));
    for (sort_call call = 0; call < CALLS; call++)
        for (size_t spare = 0; call_with_little(call, offsets, spare) != MC_OK; spare += 16 * KIB)
            cr_assert_lt(spare, POOL_BYTES / 2);
}

/* The order is none, the merge's input is not sorted, and the segments overlap and pass the end. */
static void check_broken_promises(const char *tiles)
{
    sort_with_tiles(tiles);
    uint64_t *offsets = sort_random_bytes((SEGMENTS + 1) * sizeof *offsets);
    for (size_t i = 0; i <= SEGMENTS; i++)
        offsets[i] = i % 50 == 0 ? offsets[i]
                     : i % 10    ? i * 12 + offsets[i] % 60
                                 : offsets[i] % 500;
    sort_array bounds = sort_upload(offsets, (SEGMENTS + 1) * sizeof *offsets, 0);
    for (sort_call call = 0; call < CALLS; call++) {
        person *keys = sort_random_bytes(COUNT * sizeof *keys);
        for (size_t i = 0; i < COUNT; i++)
            keys[i].home = LOST;
        call_arrays arrays = arrays_for(keys, sizeof *keys);
        OK(make_call(call, people(0).order, arrays, bounds.device));
        finish_arrays(arrays, sort_discard);
    }
    sort_expect(bounds, "offsets");
}

Test(sort_faults, broken_promises_touch_nothing_outside_the_arrays)
{
    check_broken_promises(SERIAL_TILES);
    check_broken_promises(GROUP_TILES);
}

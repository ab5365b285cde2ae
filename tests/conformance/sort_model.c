#include "sort_model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"

enum { GUARD_BYTES = 256, GUARD = 0xa5 };

static const struct {
    size_t size;
    bool is_signed;
    int fraction_bits;
} types[] = {[MC_I8] = {1, true, 0},   [MC_U8] = {1, false, 0},  [MC_I16] = {2, true, 0},
             [MC_U16] = {2, false, 0}, [MC_I32] = {4, true, 0},  [MC_U32] = {4, false, 0},
             [MC_I64] = {8, true, 0},  [MC_U64] = {8, false, 0}, [MC_F16] = {2, true, 10},
             [MC_BF16] = {2, true, 7}, [MC_F32] = {4, true, 23}, [MC_F64] = {8, true, 52}};

/* The case being checked, and its description for a failure. */
static sort_case current;
static size_t key_size;
static char context[200];

uint64_t sort_random(void)
{
    static uint64_t state = 5;
    return random_from(&state);
}

void *sort_random_bytes(size_t size)
{
    unsigned char *bytes = malloc(size + sizeof(uint64_t));
    cr_assert_not_null(bytes);
    for (size_t i = 0; i < size; i += sizeof(uint64_t))
        memcpy(bytes + i, &(uint64_t){sort_random()}, sizeof(uint64_t));
    return bytes;
}

/* Arrays */

static size_t block_size(sort_array array)
{
    return (size_t)(array.device - array.block) + array.size + GUARD_BYTES;
}

sort_array sort_upload(void *bytes, size_t size, size_t shift)
{
    void *block;
    OK(mc_memory_alloc(device, MC_MEMORY_DEVICE, GUARD_BYTES + shift + size + GUARD_BYTES, &block));
    sort_array array = {bytes, (unsigned char *)block + GUARD_BYTES + shift, block, size};
    OK(mc_fill(queue, block, &(unsigned char){GUARD}, 1, block_size(array)));
    OK(mc_copy(queue, array.device, bytes, size));
    return array;
}

static void finish_array(sort_array array, const char *what, bool has_contents)
{
    unsigned char *block = malloc(block_size(array));
    cr_assert_not_null(block);
    download(block, array.block, block_size(array));
    ptrdiff_t start = array.device - array.block;
    for (ptrdiff_t i = -start; i < (ptrdiff_t)array.size + GUARD_BYTES; i++) {
        bool inside = i >= 0 && i < (ptrdiff_t)array.size;
        if (inside ? has_contents && block[start + i] != array.expected[i]
                   : block[start + i] != GUARD)
            cr_assert_fail("%s: byte %td of %zu is wrong; %s", what, i, array.size, context);
    }
    free(block);
    free(array.expected);
    OK(mc_memory_free(device, array.block));
}

void sort_expect(sort_array array, const char *what)
{
    finish_array(array, what, true);
}

void sort_discard(sort_array array, const char *what)
{
    finish_array(array, what, false);
}

/* Orders */

static uint64_t sign_bit(void)
{
    return (uint64_t)1 << (8 * key_size - 1);
}

static uint64_t bits_of(const void *key)
{
    uint64_t bits = 0;
    memcpy(&bits, key, key_size);
    return bits;
}

static double float_of(uint64_t bits)
{
    int fraction_bits = types[current.order.element.type].fraction_bits;
    uint64_t one = (uint64_t)1 << fraction_bits, fraction = bits % one;
    int exponent = (int)(bits % sign_bit() / one), largest = (int)(sign_bit() / one) - 1;
    double magnitude = exponent == largest
                           ? (fraction ? NAN : INFINITY)
                           : ldexp((double)(exponent ? one + fraction : 2 * fraction),
                                   exponent - largest / 2 - fraction_bits);
    return bits & sign_bit() ? -magnitude : magnitude;
}

static uint64_t bits_in_range(uint64_t bits)
{
    mc_order order = current.order;
    uint64_t rank = types[order.element.type].is_signed ? bits ^ sign_bit() : bits;
    if (types[order.element.type].fraction_bits) {
        double number = float_of(bits);
        rank = isnan(number) ? UINT64_MAX : number < 0 ? ~bits : bits | sign_bit();
    }
    if (order.begin_bit == order.end_bit) return 0;
    return rank << (64 - order.end_bit) >> (64 - order.end_bit + order.begin_bit);
}

static bool is_less(uint64_t a, uint64_t b)
{
    mc_type type = current.order.element.type;
    if (current.order.has_bit_range) return bits_in_range(a) < bits_in_range(b);
    if (types[type].fraction_bits) {
        double x = float_of(a), y = float_of(b);
        return x < y || (isnan(y) && !isnan(x));
    }
    size_t unused = 64 - 8 * key_size;
    return types[type].is_signed ? (int64_t)(a << unused) < (int64_t)(b << unused) : a < b;
}

static bool goes_before(const void *a, const void *b)
{
    if (current.before) return current.before(a, b);
    return current.order.descending ? is_less(bits_of(b), bits_of(a))
                                    : is_less(bits_of(a), bits_of(b));
}

/* Items on the host */

typedef struct {
    unsigned char *keys, *values;
} host_items;

static int compare_positions(const void *first, const void *second, void *keys)
{
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    size_t earlier = a < b ? a : b, later = a < b ? b : a;
    bool swapped = goes_before((char *)keys + later * key_size, (char *)keys + earlier * key_size);
    return (a < b) != swapped ? -1 : a != b;
}

static void permute(unsigned char *items, size_t size, const size_t *positions, size_t n)
{
    unsigned char *originals = malloc(n * size + 1);
    cr_assert_not_null(originals);
    memcpy(originals, items, n * size);
    for (size_t i = 0; i < n; i++)
        memcpy(items + i * size, originals + positions[i] * size, size);
    free(originals);
}

static void sort_serially(host_items items, size_t begin, size_t end)
{
    if (end - begin < 2) return;
    size_t n = end - begin, *positions = malloc(n * sizeof *positions);
    cr_assert_not_null(positions);
    for (size_t i = 0; i < n; i++)
        positions[i] = i;
    qsort_r(positions, n, sizeof *positions, compare_positions, items.keys + begin * key_size);
    permute(items.keys + begin * key_size, key_size, positions, n);
    permute(items.values + begin * current.value_size, current.value_size, positions, n);
    free(positions);
}

static uint64_t special_key(void)
{
    uint64_t sign = sign_bit();
    uint64_t infinity = sign - ((uint64_t)1 << types[current.order.element.type].fraction_bits);
    const uint64_t magnitudes[] = {0,        0,       1, infinity - 1, infinity, infinity + 1,
                                   sign - 1, sign / 2};
    return magnitudes[sort_random() % 8] | (sort_random() % 2 ? sign : 0);
}

/* Reshapes the random keys' first bytes, in which custom orders keep what they compare. */
static void shape_keys(unsigned char *keys, sort_data data, size_t n)
{
    uint64_t base = sort_random(), varying = 0x11;
    for (int byte = 1; byte < 8; byte++)
        varying = varying << 8 | (sort_random() % 2 ? 0x81 : 0);
    for (size_t i = 0; i < n; i++) {
        uint64_t bits = sort_random();
        if (data == SORT_LOW_ENTROPY) bits = base ^ (bits & varying);
        if (data == SORT_SKEWED && bits % 8) bits = base + (bits % 64 < 8);
        if (data == SORT_SPECIAL && bits % 8 && key_size <= 8) bits = special_key();
        memcpy(keys + i * key_size, &bits, key_size < 8 ? key_size : 8);
    }
}

static host_items make_items(sort_case sort, sort_data data, size_t n)
{
    mc_element element = sort.order.element;
    current = sort;
    key_size = element.size ? element.size : types[element.type].size;
    snprintf(context, sizeof context, "type %d, data %d, n %zu, values of %zu, tiles \"%s\"",
             element.type, data, n, sort.value_size, getenv("MC_TILES") ? getenv("MC_TILES") : "");
    host_items items = {sort_random_bytes(n * key_size), sort_random_bytes(n * sort.value_size)};
    shape_keys(items.keys, data, n);
    if (data != SORT_IN_ORDER && data != SORT_ONE_STEP_DOWN && data != SORT_REVERSED) return items;

    sort_serially(items, 0, n);
    size_t *positions = malloc(n * sizeof *positions + 1);
    cr_assert_not_null(positions);
    for (size_t i = 0; i < n; i++)
        positions[i] = data == SORT_IN_ORDER   ? i
                       : data == SORT_REVERSED ? n - 1 - i
                                               : (i + n / 2) % n;
    permute(items.keys, key_size, positions, n);
    free(positions);
    return items;
}

/* Items on the device */

typedef struct {
    sort_array keys, values;
} device_items;

/* Built-in keys are aligned for their type and no more. */
static device_items upload_items(host_items items, size_t n)
{
    return (device_items){sort_upload(items.keys, n * key_size, current.before ? 0 : key_size),
                          sort_upload(items.values, n * current.value_size, current.value_shift)};
}

static mc_sequence sequence_of(device_items items, size_t begin, size_t end)
{
    return (mc_sequence){items.keys.device + begin * key_size,
                         items.values.device + begin * current.value_size, end - begin};
}

static void expect_items(device_items items)
{
    sort_expect(items.keys, "keys");
    sort_expect(items.values, "values");
}

/* Room for `count` results, which are to be the first of the sorted input. That stays as it is. */
static device_items prepare_output(host_items in, size_t n, size_t count)
{
    host_items out = {sort_random_bytes(n * key_size), sort_random_bytes(n * current.value_size)};
    device_items result = upload_items(out, count);
    memcpy(out.keys, in.keys, n * key_size);
    memcpy(out.values, in.values, n * current.value_size);
    sort_serially(out, 0, n);
    return result;
}

void check_sort(sort_case sort, sort_data data, size_t n)
{
    host_items host = make_items(sort, data, n);
    device_items items = upload_items(host, n);
    if (sort.value_size)
        OK(mc_sort_pairs(queue, sort.order, items.keys.device, items.values.device, sort.value_size,
                         n));
    else
        OK(mc_sort(queue, sort.order, items.keys.device, n));
    sort_serially(host, 0, n);
    expect_items(items);
}

void check_segmented_sort(sort_case sort, sort_data data, size_t n, const uint64_t *offsets,
                          size_t segments)
{
    host_items host = make_items(sort, data, n);
    device_items items = upload_items(host, n);
    size_t size = (segments + 1) * sizeof *offsets;
    sort_array bounds = sort_upload(memcpy(sort_random_bytes(size), offsets, size), size, 0);
    OK(mc_segmented_sort(queue, sort.order, items.keys.device, items.values.device, sort.value_size,
                         n, (const uint64_t *)bounds.device, segments));
    for (size_t i = 0; i < segments; i++)
        sort_serially(host, offsets[i], offsets[i + 1]);
    expect_items(items);
    sort_expect(bounds, "offsets");
}

void check_merge(sort_case sort, sort_data data, size_t first_count, size_t second_count)
{
    size_t n = first_count + second_count;
    host_items host = make_items(sort, data, n);
    sort_serially(host, 0, first_count);
    sort_serially(host, first_count, n);
    device_items in = upload_items(host, n), out = prepare_output(host, n, n);
    OK(mc_merge(queue, sort.order, sequence_of(in, 0, first_count), sequence_of(in, first_count, n),
                sort.value_size, out.keys.device, out.values.device));
    expect_items(out);
    expect_items(in);
}

void check_top_k(sort_case sort, sort_data data, size_t n, size_t k)
{
    host_items host = make_items(sort, data, n);
    device_items in = upload_items(host, n), out = prepare_output(host, n, k);
    OK(mc_top_k(queue, sort.order, in.keys.device, in.values.device, sort.value_size, n, k,
                out.keys.device, out.values.device));
    expect_items(out);
    expect_items(in);
}

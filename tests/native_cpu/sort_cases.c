#include "sort_cases.h"

#include <stdlib.h>
#include <string.h>

#include "random.h"

#define GUARD_BYTES 128
#define GUARD 0xa5

static const uint8_t key_sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
static const uint64_t infinities[] = {
    [MC_F16] = 0x7c00, [MC_BF16] = 0x7f80, [MC_F32] = 0x7f800000, [MC_F64] = 0x7ff0000000000000};

typedef struct {
    uint64_t rank;
    size_t index;
} entry;

static uint64_t random_bits(void)
{
    static uint64_t state;
    return random_from(&state);
}

static uint64_t draw_key(const sort_case *what, size_t index)
{
    mc_type type = what->order.element.type;
    unsigned width = 8U * key_sizes[type];
    uint64_t bits = random_bits(), sign = (uint64_t)1 << (width - 1), infinity = infinities[type];
    uint64_t rising = (UINT64_MAX / 4 / what->n * index) >> (64 - width);
    const uint64_t extremes[] = {0, 1, infinity, infinity + 1, infinity - 1, sign - 1, sign - 2};
    switch (what->pattern) {
    case FEW_KEYS:
        return bits % (1 + what->n % 33) * 0x1234567912345679;
    case FEW_KEYS_AND_A_STRANGER:
        return index == what->n - 2 ? 5 : bits % 11 * 0x1234567912345679;
    case SPARSE_BITS:
        return bits & random_bits() & random_bits() & random_bits();
    case MOSTLY_ONE_KEY:
        return bits % 100 ? 77 : bits >> 8;
    case ALL_MAGNITUDES:
        return bits >> (64 - width) >> random_bits() % width;
    case CLUSTERED:
        return (bits & (sign | sign >> 2 | 0x7ff)) | 1;
    case NARROW:
        return sign / 2 - 100 + bits % 200;
    case EXTREMES:
        return extremes[bits % 7] | (bits >> 63 ? sign : 0);
    case ASCENDING:
        return rising;
    case ONE_OUT_OF_PLACE:
        return index == (what->n > 16384 ? what->n / 16384 * 16384 : what->n - 1) ? 0 : rising;
    case DESCENDING:
        return sign / 2 - rising;
    default: /* a float is made finite, since one NaN would send all to the same engine */
        return infinity && (bits & infinity) == infinity ? bits ^ sign >> 1 : bits;
    }
}

static uint64_t rank_of(mc_order order, const char *key)
{
    mc_type type = order.element.type;
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * key_sizes[type] - 1);
    memcpy(&bits, key, key_sizes[type]);
    if (!infinities[type])
        bits ^= type == MC_I8 || type == MC_I16 || type == MC_I32 || type == MC_I64 ? sign : 0;
    else if ((bits & ~sign) > infinities[type])
        bits = UINT64_MAX;
    else
        bits = bits > sign ? ~bits : bits | sign;
    unsigned begin = order.has_bit_range ? order.begin_bit : 0;
    unsigned end = order.has_bit_range ? order.end_bit : 8U * key_sizes[type];
    return (order.descending ? ~bits : bits) << (64 - end) >> (64 - end + begin);
}

static void merge_sort(entry *entries, entry *spare, size_t n)
{
    if (n < 2) return;
    size_t half = n / 2;
    merge_sort(entries, spare, half);
    merge_sort(entries + half, spare, n - half);
    memcpy(spare, entries, half * sizeof *spare);
    for (size_t left = 0, right = half, to = 0; left < half; to++) {
        bool from_right = right < n && entries[right].rank < spare[left].rank;
        entries[to] = *(from_right ? &entries[right] : &spare[left]);
        right += from_right;
        left += !from_right;
    }
}

static entry *expected_order(const sort_case *what, const char *keys)
{
    entry *entries = calloc(2 * what->n + 1, sizeof *entries), *spare = entries + what->n;
    for (size_t i = 0; i < what->n; i++)
        entries[i] =
            (entry){rank_of(what->order, keys + i * key_sizes[what->order.element.type]), i};
    if (!what->offsets) merge_sort(entries, spare, what->n);
    for (size_t i = 0; what->offsets && i < what->segments; i++)
        merge_sort(entries + what->offsets[i], spare, what->offsets[i + 1] - what->offsets[i]);
    return entries;
}

/* Device memory between guards, which the host of a native CPU may use as its own. */
typedef struct {
    char *block, *items, *before;
    size_t item_size, n;
} array;

static array new_array(size_t n, size_t item_size, size_t misalignment)
{
    array made = {.item_size = item_size, .n = n, .before = malloc(n * item_size + 1)};
    size_t size = n * item_size + misalignment + 2 * GUARD_BYTES;
    OK(mc_alloc(queue, size, (void **)&made.block));
    made.items = (char *)memset(made.block, GUARD, size) + GUARD_BYTES + misalignment;
    return made;
}

static bool guards_are_intact(const array *checked)
{
    const uint8_t *start = (const uint8_t *)checked->items;
    for (size_t i = 0; i < GUARD_BYTES; i++)
        if (*(start - 1 - i) != GUARD || start[checked->n * checked->item_size + i] != GUARD)
            return false;
    return true;
}

/* Counts the leading items of `result` that are those of `input` in the expected order. */
static size_t count_right(const array *result, const array *input, const entry *entries)
{
    size_t i = 0, size = result->item_size;
    while (i < result->n &&
           !memcmp(result->items + i * size, input->before + entries[i].index * size, size))
        i++;
    return i;
}

static void run(const sort_case *what, const array *in, const array *out)
{
    char *keys = in[0].items, *values = in[1].items;
    if (what->k) {
        OK(mc_top_k(queue, what->order, keys, values, what->value_size, what->n, what->k,
                    out[0].items, out[1].items));
    } else if (what->offsets) {
        uint64_t *offsets;
        size_t size = (what->segments + 1) * sizeof *offsets;
        OK(mc_alloc(queue, size, (void **)&offsets));
        OK(mc_copy(queue, offsets, what->offsets, size));
        OK(mc_segmented_sort(queue, what->order, keys, values, what->value_size, what->n, offsets,
                             what->segments));
        OK(mc_free(queue, offsets));
    } else if (what->value_size) {
        OK(mc_sort_pairs(queue, what->order, keys, values, what->value_size, what->n));
    } else {
        OK(mc_sort(queue, what->order, keys, what->n));
    }
    OK(mc_queue_wait(queue));
}

void check_sort(sort_case what)
{
    size_t n = what.n, key_size = key_sizes[what.order.element.type];
    array arrays[] = {new_array(n, key_size, key_size * (n % 5)), new_array(n, what.value_size, 1),
                      new_array(what.k, key_size, key_size), new_array(what.k, what.value_size, 3)};
    array *out = what.k ? arrays + 2 : arrays;
    for (size_t i = 0; i < n; i++)
        memcpy(arrays[0].items + i * key_size, &(uint64_t){draw_key(&what, i)}, key_size);
    for (size_t i = 0; i < n * what.value_size; i++)
        arrays[1].items[i] = (char)random_bits();
    for (size_t i = 0; i < 2; i++)
        memcpy(arrays[i].before, arrays[i].items, n * arrays[i].item_size);
    entry *entries = expected_order(&what, arrays[0].before);
    run(&what, arrays, out);
    for (size_t i = 0; i < 2; i++) {
        size_t right = count_right(&out[i], &arrays[i], entries);
        if (right < out[i].n || !guards_are_intact(&out[i]))
            cr_assert_fail("%s: %zu of %zu right; type %d, descending %d, bits %u to %u, pattern "
                           "%d, values of %zu bytes, k %zu",
                           i ? "values" : "keys", right, n, what.order.element.type,
                           what.order.descending, what.order.begin_bit, what.order.end_bit,
                           what.pattern, what.value_size, what.k);
    }
    free(entries);
    for (size_t i = 0; i < 4; i++) {
        OK(mc_free(queue, arrays[i].block));
        free(arrays[i].before);
    }
}

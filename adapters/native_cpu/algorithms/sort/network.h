/* Sorts up to 16 vectors in registers. They form a matrix, whose columns are sorted and then merged
 * in pairs by bitonic merges. Until the end the order runs down the columns, so that most
 * comparisons are between whole rows and need no shuffle. */
#ifndef CPU_SORT_NETWORK_H
#define CPU_SORT_NETWORK_H

#include "vector.h"

#define MAX_ROWS 16
#define NETWORK_KEYS ((size_t)MAX_ROWS * LANES)
#define LANE_BITS __builtin_ctz(LANES)

/* Keys stay as they are in memory, and become comparable words in registers only. */
typedef struct {
    vector flip, magnitude;
} coding;

SORT_INLINE coding coding_of(const sort_span *span)
{
    return (coding){broadcast((word)span->flip), broadcast((word)span->magnitude)};
}

SORT_INLINE vector encode(coding code, vector keys)
{
    return keys ^ ((keys >> (WORD_BITS - 1)) & code.magnitude) ^ code.flip;
}

SORT_INLINE vector decode(coding code, vector words)
{
    return encode(code, words ^ code.flip) ^ code.flip;
}

SORT_INLINE vector swap_lanes(vector row, int difference)
{
    return pick(row, row, lane_numbers() ^ difference);
}

SORT_INLINE void order_rows(vector *first, vector *second)
{
    vector least = lesser(*first, *second);
    *second = greater(*first, *second);
    *first = least;
}

/* Batcher's odd-even merge sort. Each hexadecimal digit is a row, and the network for fewer rows is
 * the start of that for more. */
SORT_INLINE void sort_columns(vector *rows, int count)
{
    static const uint8_t pairs[] = {
        0x01, 0x23, 0x02, 0x13, 0x12, 0x45, 0x67, 0x46, 0x57, 0x56, 0x04, 0x15, 0x26,
        0x37, 0x24, 0x35, 0x12, 0x34, 0x56, 0x89, 0xab, 0x8a, 0x9b, 0x9a, 0xcd, 0xef,
        0xce, 0xdf, 0xde, 0x8c, 0x9d, 0xae, 0xbf, 0xac, 0xbd, 0x9a, 0xbc, 0xde, 0x08,
        0x19, 0x2a, 0x3b, 0x4c, 0x5d, 0x6e, 0x7f, 0x48, 0x59, 0x6a, 0x7b, 0x24, 0x35,
        0x68, 0x79, 0xac, 0xbd, 0x12, 0x34, 0x56, 0x78, 0x9a, 0xbc, 0xde};
    static const uint8_t lengths[] = {[2] = 1, [4] = 5, [8] = 19, [16] = 63};
    UNROLLED
    for (int i = 0; i < lengths[count]; i++)
        order_rows(&rows[pairs[i] >> 4], &rows[pairs[i] & 15]);
}

/* Merges sorted groups of 2^level columns in pairs. */
SORT_INLINE void merge_columns(vector *rows, int count, int level)
{
    int width = 1 << level;
    UNROLLED
    for (int i = 0; i < count / 2; i++) {
        vector row = rows[i], mirrored = swap_lanes(rows[count - 1 - i], 2 * width - 1);
        rows[i] = lesser_or_greater(row, mirrored, width);
        rows[count - 1 - i] = swap_lanes(row ^ mirrored ^ rows[i], 2 * width - 1);
    }
    UNROLLED
    for (int step = 1; step <= level; step++) {
        UNROLLED
        for (int i = 0; i < count; i++)
            rows[i] = lesser_or_greater(rows[i], swap_lanes(rows[i], width >> step), width >> step);
    }
    UNROLLED
    for (int step = 1; step <= __builtin_ctz(count); step++) {
        UNROLLED
        for (int i = 0; i < count; i++)
            if (!(i & count >> step)) order_rows(&rows[i], &rows[i | count >> step]);
    }
}

/* Each perfect shuffle rotates the bits of an item's place by one. */
SORT_INLINE void columns_to_rows(vector *rows, int count)
{
    vector zip = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
    UNROLLED
    for (int round = 0; round < __builtin_ctz(count); round++) {
        vector zipped[MAX_ROWS];
        UNROLLED
        for (int i = 0; i < count; i++)
            zipped[i] = pick(rows[i / 2], rows[(i + count) / 2], zip + i % 2 * LANES / 2);
        UNROLLED
        for (int i = 0; i < count; i++)
            rows[i] = zipped[i];
    }
}

/* The keys fill at least `full` of the `count` rows. */
SORT_INLINE void sort_rows(const sort_span *span, int count, int full)
{
    coding code = coding_of(span);
    word *keys = (word *)span->keys, length = (word)span->count;
    vector rows[MAX_ROWS], last = decode(code, broadcast(WORD_MAX));
    UNROLLED
    for (int i = 0; i < count; i++) {
        const word *from = keys + i * LANES;
        rows[i] = encode(code, i < full ? load(from) : load_some(from, length - i * LANES, last));
    }
    sort_columns(rows, count);
    UNROLLED
    for (int level = 0; level < LANE_BITS; level++)
        merge_columns(rows, count, level);
    columns_to_rows(rows, count);
    UNROLLED
    for (int i = 0; i < count; i++) {
        if (i < full)
            store(keys + i * LANES, decode(code, rows[i]));
        else
            store_some(keys + i * LANES, length - i * LANES, decode(code, rows[i]));
    }
}

SORT_INLINE vector sort_lanes(vector row)
{
    UNROLLED
    for (int level = 0; level < LANE_BITS; level++) {
        int width = 1 << level;
        row = lesser_or_greater(row, swap_lanes(row, 2 * width - 1), width);
        UNROLLED
        for (int step = 1; step <= level; step++)
            row = lesser_or_greater(row, swap_lanes(row, width >> step), width >> step);
    }
    return row;
}

SORT_INLINE void sort_row(const sort_span *span)
{
    coding code = coding_of(span);
    word *keys = (word *)span->keys, length = (word)span->count;
    vector row = encode(code, load_some(keys, length, decode(code, broadcast(WORD_MAX))));
    store_some(keys, length, decode(code, sort_lanes(row)));
}

/* For at most NETWORK_KEYS keys. */
static void sort_by_network(const sort_span *span)
{
    if (span->count > 8 * LANES)
        sort_rows(span, 16, 8);
    else if (span->count > 4 * LANES)
        sort_rows(span, 8, 4);
    else if (span->count > 2 * LANES)
        sort_rows(span, 4, 2);
    else if (span->count > LANES)
        sort_rows(span, 2, 1);
    else
        sort_row(span);
}

#endif

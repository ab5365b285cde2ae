/* Sorts generated arrays on the device, and compares every byte with a plain serial sort's. */
#ifndef NATIVE_CPU_SORT_CASES_H
#define NATIVE_CPU_SORT_CASES_H

#include "helpers.h"

typedef enum {
    UNIFORM,
    FEW_KEYS,
    FEW_KEYS_AND_A_STRANGER,
    SPARSE_BITS,
    MOSTLY_ONE_KEY,
    ALL_MAGNITUDES,
    CLUSTERED, /* only the highest and the lowest bits differ */
    NARROW,    /* a range of 200 around a power of two */
    EXTREMES,  /* of integers and floats: zeros, infinities and NaNs among them */
    ASCENDING,
    ONE_OUT_OF_PLACE,
    DESCENDING,
    PATTERN_COUNT
} key_pattern;

typedef struct {
    mc_order order;
    key_pattern pattern;
    size_t n, value_size;
    const uint64_t *offsets; /* in host memory, or NULL for a plain sort */
    size_t segments;
    size_t k; /* for a top-k instead, if not 0 */
} sort_case;

void check_sort(sort_case what);

#endif

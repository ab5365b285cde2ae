/* Runs the sort family on seeded data, and compares every byte with plain serial C. */
#ifndef CONFORMANCE_SORT_MODEL_H
#define CONFORMANCE_SORT_MODEL_H

#include "fixture.h"

typedef enum {
    SORT_UNIFORM,
    SORT_IN_ORDER,
    SORT_ONE_STEP_DOWN, /* two sorted halves, the second of which belongs first */
    SORT_REVERSED,
    SORT_LOW_ENTROPY, /* a few bits vary, in some of the bytes */
    SORT_SKEWED,      /* most keys are one of a few */
    SORT_SPECIAL,     /* zeros, infinities, NaNs and extremes, of either sign */
    SORT_DATA_KINDS
} sort_data;

typedef struct {
    mc_order order;
    size_t value_size;
    size_t value_shift;                         /* of the values from an aligned address */
    bool (*before)(const void *, const void *); /* what a custom order's body says */
} sort_case;

void check_sort(sort_case sort, sort_data data, size_t n);
void check_segmented_sort(sort_case sort, sort_data data, size_t n, const uint64_t *offsets,
                          size_t segments);
void check_merge(sort_case sort, sort_data data, size_t first_count, size_t second_count);
void check_top_k(sort_case sort, sort_data data, size_t n, size_t k);

uint64_t sort_random(void);

/* Tests share these cases and tiles, and so their programs. */

/* A key with more in it than its order looks at. That is no order for those whose home is LOST. */
typedef struct {
    uint16_t age, name;
    uint32_t home, town;
} person;

enum { LOST = 404404404 };

sort_case people(size_t value_size);
sort_case floats_with_values(void);

#define SERIAL_TILES "*=1x100"
#define GROUP_TILES "*=64x9"

bool is_cpu_device(void);
void sort_with_tiles(const char *tiles);

/* Whichever of the two is of the device's own kind. */
void sort_with_small_tiles(void);

/* An array on the device, between guards, and what it should hold. */
typedef struct {
    unsigned char *expected, *device, *block;
    size_t size;
} sort_array;

/* `bytes` is from malloc, and now the array's. */
sort_array sort_upload(void *bytes, size_t size, size_t shift);
void *sort_random_bytes(size_t size);

/* Both check the guards and free the array. The first also checks the contents. */
void sort_expect(sort_array array, const char *what);
void sort_discard(sort_array array, const char *what);

#endif

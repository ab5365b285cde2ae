/* What the tests of the native CPU's algorithms share: a model of the types and operators that uses
 * nothing of the adapter, and a run of each test on every vector path. */
#ifndef NATIVE_CPU_ALGORITHMS_H
#define NATIVE_CPU_ALGORITHMS_H

#include "fixture.h"

/* It must follow criterion.h. */
#include <criterion/parameterized.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    char vectors[16], threads[4];
} setup;

/* Opens the device, with no compiler to be found. A path that the processor lacks gives way to a
 * narrower one. */
void open_with(const setup *choice);

struct criterion_test_params every_path(void);

#define ON_EVERY_PATH(name) \
    static void name(void); \
    ParameterizedTestParameters(algorithms, name) \
    { \
        return every_path(); \
    } \
    ParameterizedTest(setup *choice, algorithms, name, .fini = close_device) \
    { \
        open_with(choice); \
        name(); \
    } \
    static void name(void)

/* Lengths around the edges of vectors, groups and blocks, and last one that is shared among threads
 * for items of `item_size`. 0 after that. */
size_t test_length(size_t index, size_t item_size);

/* Memory that ends where a page that cannot be touched begins, so it has any alignment. */
void *guarded(size_t size);
void release(void *block, size_t size);

uint64_t next_random(void);

/* A value of any type: an integer extended by its sign, or a float as a double. */
typedef union {
    uint64_t integer;
    double real;
} number;

size_t size_of(mc_type type);
bool is_float(mc_type type);
bool is_signed(mc_type type);
number get(mc_type type, const void *array, size_t index);
void put(mc_type type, void *array, size_t index, number value); /* rounds or wraps */

/* Guarded items: any integers, or floats whose sums are exact. Extremes also get NaNs. */
void *random_items(mc_op op, size_t n);

number identity_of(mc_op op);

/* Combines a total with an item of `op.input`. */
number fold_item(mc_op op, number total, const void *items, size_t index);

/* Fails the test unless a result has the bits of `total`. */
void expect_result(mc_op op, const void *results, size_t index, number total, size_t n);

/* Calls `check` for each operator on each type and on some wider accumulators, at each length. */
void for_each_operator(void (*check)(mc_op op, size_t n));

#endif

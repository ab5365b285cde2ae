/* What the tests of the device-wide algorithms share. MC_TEST_EXHAUSTIVE=1 widens them to every
 * type and shape, and to more than 2^32 items. */
#ifndef CONFORMANCE_ALGORITHM_FIXTURE_H
#define CONFORMANCE_ALGORITHM_FIXTURE_H

#include "fixture.h"

#define COUNT_OF(items) (sizeof(items) / sizeof *(items))

bool is_exhaustive(void);

/* Whether to try a variant that costs one more build, which only the native CPU does quickly. */
bool builds_are_cheap(void);

/* Seeded by the case, and so the same in every run. */
uint64_t draw(void);

/* Calls `check` with sizes around every tile edge of each shape, and frees the arrays after each.
 */
void for_each_size(void (*check)(size_t n));

/* The same for each of some types, or of all of them, which `check` finds in `tested_type`. */
extern mc_type tested_type;
void for_each_type(mc_type usual, mc_type second, void (*check)(size_t n));

/* A device array between guard bytes and aligned only for its items, and its expected contents. It
 * starts as a pattern on both sides. */
typedef struct {
    void *host;
    void *device;
    size_t size;
} mirror;

mirror mirror_of(size_t count, size_t item_size);
mirror random_bytes(size_t count, size_t item_size);
void upload_mirror(mirror array);
void free_mirrors(void);

/* The device has what the host has, and the guards are whole. */
#define EXPECT(array) expect_mirror(array, #array, __LINE__)
void expect_mirror(mirror array, const char *name, int line);

/* A long double holds every value of every mc_type. Integers wrap when stored, and floats round. */
typedef long double number;
size_t size_of(mc_type type);
bool is_float(mc_type type);
number get(mc_type type, const void *items, size_t i);
void put(mc_type type, void *items, size_t i, number value);
number lowest_of(mc_type type);
number highest_of(mc_type type);

/* Integers of all bits. Floats are small and whole, so that their sums are exact in any grouping;
 * with `special`, some are NaN or infinite. */
mirror random_numbers(mc_type type, size_t n, bool special);

/* Keys in runs, short and long. Among floats there are NaNs, and runs of mixed -0 and +0. */
mirror random_runs(mc_type type, size_t n);
bool starts_run(mc_type type, const void *keys, size_t i);

/* A 2x2 matrix, with the range of items whose product it is. The operator faults unless the two
 * ranges meet, and so when it sees padding, or operands out of order. */
typedef struct {
    uint32_t cells[4];
    uint32_t first, end;
} matrix;

extern const matrix unit_matrix;
mc_op matrix_product(void);
mirror random_matrices(size_t n);

/* The serial reference of a built-in operator or of matrix_product. */
typedef struct {
    number value;
    matrix product;
} tally;

tally tally_start(mc_op op, const void *initial);
void tally_add(tally *total, mc_op op, const void *items, size_t i);
void tally_store(const tally *total, mc_op op, void *results, size_t i);
size_t result_size(mc_op op);
mirror random_items(mc_op op, size_t n);

#endif

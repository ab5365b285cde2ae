/* What all benchmarks share: options, a clock, seeded random numbers, fair comparison and tables.
 * A wrong result ends the program with status 1. A slow one never does. */
#ifndef BENCH_H
#define BENCH_H

#include <mc/mc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_COUNT(array) (sizeof(array) / sizeof *(array))
#define BENCH_MAX_COLUMNS 12

/* Set by --quick: do so little work that the run only checks results. */
extern bool bench_quick;

/* Reads the options that --help lists after `purpose`. Gives the index of the
 * first operand. Those are refused if `operands`, their name in the help, is NULL. */
int bench_start(int argc, char **argv, const char *purpose, const char *operands);

/* Whether the label contains one of the --only texts, or none was given. */
bool bench_selected(const char *label);

__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

#define BENCH_CHECK(condition) \
    ((condition) ? (void)0 : bench_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))
#define BENCH_OK(call) ((call) == MC_OK ? (void)0 : bench_fail("%s", mc_last_error()))

/* Zeroed, never NULL, and for free(). */
void *bench_array(size_t count, size_t item_size);

/* The default device, which MC_ADAPTERS picks. The first call prints its name. */
mc_device *bench_device(void);

double bench_seconds(void);

/* The simulated CUDA driver's speed means nothing. So on that device this counts the driver's
 * calls, and on others nanoseconds. */
double bench_meter(void);
bool bench_counts_calls(void);

/* `state` starts as any seed. */
uint64_t bench_random(uint64_t *state);
uint64_t bench_log_uniform(uint64_t *state, uint64_t least, uint64_t most);

/* Runs one contender once and gives its cost, or NAN if it cannot take part. `round` counts from 0,
 * for seeding all contenders alike. */
typedef double bench_sample(void *data, size_t contender, size_t round);

/* Gives each contender's median. They take turns, in an order that rotates, so that a change in the
 * machine's speed hits all alike. Round 0 warms up and does not count. */
void bench_compare(size_t count, bench_sample *sample, void *data, double *medians);

/* Costs, of which less is better. The first column is ours. Each other one also shows its ratio to
 * that, so 2.00x says that ours is twice as good. Set the first three fields, and zero the rest. */
typedef struct {
    const char *title;
    const char *const *columns;
    size_t column_count;
    size_t rows;
    size_t ratio_counts[BENCH_MAX_COLUMNS];
    double log_ratio_sums[BENCH_MAX_COLUMNS];
} bench_table;

/* For steps of bench_meter. Where that counts calls, there is only the first column. */
bench_table bench_metered_table(const char *const *columns, size_t count);

/* The first row prints the heading too. NAN is a dash. */
void bench_table_row(bench_table *table, const char *label, const double *costs);

/* If the label is selected: bench_compare, then bench_table_row. */
void bench_table_compare(bench_table *table, const char *label, bench_sample *sample, void *data);

/* Prints each column's geometric mean of ratios. */
void bench_table_end(const bench_table *table);

typedef struct {
    void *(*malloc)(size_t size);
    void (*free)(void *ptr);
    void (*collect)(bool force);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *ptr, size_t size);
    size_t (*usable_size)(void *ptr);
} bench_malloc_calls;

/* mimalloc, loaded so that malloc stays the C library's. NULL if it is not installed, which the
 * first call says. */
const bench_malloc_calls *bench_mimalloc(void);

#ifdef __cplusplus
}
#endif

#endif

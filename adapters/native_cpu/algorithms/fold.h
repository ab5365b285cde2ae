/* The built-in operators' loops over lanes: integers or floats of 4 or 8 bytes. Other items are
 * converted first (operator.h). A single lane travels as the low bits of a uint64_t. The grouping
 * of the operations depends on the path and on `n`, but not on any address. */
#ifndef CPU_FOLD_H
#define CPU_FOLD_H

#include "paths.h"

typedef struct {
    bool exclusive;
    bool streaming; /* writes past the cache, if `out` is aligned for that */
    size_t ahead;   /* how many bytes after each item to prefetch */
} cpu_scan_mode;

/* Items with integer keys as wide as their lanes, and the places for their runs. */
typedef struct {
    const char *keys, *values;
    char *out_keys; /* or NULL */
    char *totals;
    size_t ahead;
} cpu_runs;

typedef struct {
    size_t size; /* of a lane */
    uint64_t identity;
    uint64_t (*combine)(uint64_t earlier, uint64_t later);
    uint64_t (*reduce)(const void *in, size_t n);
    /* The scans put `carry` before the items, work in place, and give the next carry. */
    uint64_t (*scan)(const void *in, size_t n, void *out, uint64_t carry, cpu_scan_mode mode);
    /* Inclusive, and afresh at each item that is marked, as in compact.h. */
    uint64_t (*scan_runs)(const void *in, const uint64_t *heads, size_t n, void *out,
                          uint64_t carry, size_t ahead);
    /* Turns what scan_runs made after `carry` into a scan that has `seed` before each run. It
     * works on whole vectors, so `scanned` is a cpu_block. */
    void (*seed_runs)(void *scanned, const uint64_t *heads, size_t n, uint64_t carry, uint64_t seed,
                      bool exclusive);
    /* The position of the first item that equals `lane`, or `n`. */
    size_t (*find)(const void *in, size_t n, uint64_t lane);
    /* Reduces by key in one loop; NULL on a path that cannot pack lanes. It reads `n` + 1 keys,
     * writes the runs that end and gives their number. `*open` gets the total of the items after.
     */
    size_t (*total_runs)(const cpu_runs *runs, size_t n, uint64_t *open);
} cpu_fold;

/* By operator and type of lane. Signed sums are left to the unsigned ones. */
typedef const cpu_fold *const cpu_fold_table[MC_OP_CUSTOM][MC_F64 + 1];
CPU_DECLARE_PATHS(cpu_fold_table, cpu_folds);

#endif

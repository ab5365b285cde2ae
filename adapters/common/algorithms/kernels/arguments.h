/* The kernels that fold, sweep and transform all take these arguments; fold.h on the host says what
 * each holds. Those that an algorithm has no use for cost nothing once its functions are inlined.
 */

#define MC_TILE (MC_GROUP_SIZE * MC_ITEMS)
#define MC_IS_SERIAL (MC_GROUP_SIZE == 1)

typedef struct {
    MC_GLOBAL const void *in;
    MC_GLOBAL const void *beside;
    MC_GLOBAL const void *data;
    MC_GLOBAL void *out;
    MC_GLOBAL void *out_beside;
    MC_GLOBAL uint64_t *counts;
    MC_GLOBAL const void *long_seed;
    uint64_t short_seed;
    uint64_t n;
    uint64_t extent;
    uint32_t has_seed;
    uint32_t variant;
} mc_arguments;

#define MC_PARAMETERS \
    MC_GLOBAL const void *in, MC_GLOBAL const void *beside, MC_GLOBAL const void *data, \
        MC_GLOBAL void *out, MC_GLOBAL void *out_beside, MC_GLOBAL uint64_t *counts, \
        MC_GLOBAL const void *long_seed, uint64_t short_seed, uint64_t n, uint64_t extent, \
        uint32_t has_seed, uint32_t variant, MC_GLOBAL void *scratch, uint64_t part_items

#define MC_ARGUMENTS \
    { \
        in, beside, data, out, out_beside, counts, long_seed, short_seed, n, extent, has_seed, \
            variant \
    }

/* What a sweep can know ahead of the items: nothing, the state at its part's end, or the total. */
#define MC_NO_LIMIT 0
#define MC_END_OF_PART 1
#define MC_END_OF_ALL 2

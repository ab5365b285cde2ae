/* What merge sorts are made of: the order, the sort of a tile, and a tile of a merge. Whatever the
 * order answers, these stay within the items that they are given. */
#include "items.h"

#if MC_CUSTOM_ORDER
#include "../../kernels/lone_halves.h"

#define mc_goes_before(a, b) mc_before(mc_key_load(a), mc_key_load(b))
#else
#include "rank.h"

#define MC_WIDE_DIGITS(digits) digits##ul
#define MC_WIDE(number) MC_WIDE_DIGITS(number)

MC_PRIMITIVE bool mc_goes_before(mc_key a, mc_key b)
{
    mc_field field = mc_field_of(MC_WIDE(MC_FLIP), MC_BEGIN_BIT, MC_END_BIT);
    return mc_read_field(field, a) < mc_read_field(field, b);
}
#endif

/* Two sorted runs, and where their merge goes. */
typedef struct {
    mc_items left, right, out;
    uint64_t left_count, right_count;
} mc_pair;

/* The pair of runs of `run` items that starts at `begin`, among `n` items. */
MC_PRIMITIVE mc_pair mc_pair_at(mc_items from, mc_items to, uint64_t n, uint64_t run,
                                uint64_t begin)
{
    uint64_t middle = mc_smaller(begin + run, n), end = mc_smaller(middle + run, n);
    mc_pair pair = {mc_items_from(from, begin), mc_items_from(from, middle),
                    mc_items_from(to, begin), middle - begin, end - middle};
    return pair;
}

/* How many of the merge's first `outputs` items come from the left run. */
MC_PRIMITIVE uint64_t mc_split(mc_pair pair, uint64_t outputs)
{
    uint64_t low = outputs - mc_smaller(outputs, pair.right_count);
    uint64_t high = mc_smaller(outputs, pair.left_count);
    while (low < high) {
        uint64_t taken = low + (high - low) / 2;
        if (mc_goes_before(pair.right.keys[outputs - 1 - taken], pair.left.keys[taken]))
            high = taken;
        else
            low = taken + 1;
    }
    return low;
}

MC_PRIMITIVE uint64_t mc_tile_end(mc_pair pair, uint64_t first)
{
    return mc_smaller(first + MC_TILE, pair.left_count + pair.right_count);
}

/* The part of a merge that makes the tile from `first`, given the splits at its two ends. */
MC_PRIMITIVE mc_pair mc_tile_between(mc_pair pair, uint64_t first, uint64_t split, uint64_t next)
{
    uint64_t count = mc_tile_end(pair, first) - first;
    uint64_t left_count = mc_smaller(mc_larger(next, split) - split, count);
    mc_pair part = {mc_items_from(pair.left, split), mc_items_from(pair.right, first - split),
                    mc_items_from(pair.out, first), left_count, count - left_count};
    return part;
}

#if MC_GROUP_SIZE == 1
#include "runs_serial.h"
#else
#include "runs_parallel.h"
#endif

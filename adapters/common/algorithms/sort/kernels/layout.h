/* The scratch memory whose size the host must know. All-zero is each structure's start. */
#ifndef KIT_SORT_LAYOUT_H
#define KIT_SORT_LAYOUT_H

#define MC_DIGIT_BITS 8
#define MC_DIGITS 256
#define MC_MOST_PASSES 8

typedef struct {
    uint32_t findings; /* bit p if pass p's digit varies, and MC_DISORDERED */
    uint32_t tickets[MC_MOST_PASSES];
    uint64_t totals[MC_MOST_PASSES][MC_DIGITS];
} mc_radix_state;

#define MC_DISORDERED (1u << MC_MOST_PASSES)

/* Segments are binned by what sorts them: four work-items, 32, a group, or a group for each tile.
 */
enum { MC_QUAD_BIN, MC_WARP_BIN, MC_GROUP_BIN, MC_LONG_BIN, MC_BINS };

typedef struct {
    uint32_t segment, tile;
} mc_bin_entry;

typedef struct {
    uint32_t entries[MC_BINS];
    uint32_t most_rounds; /* of merging, for any segment */
} mc_bin_state;

/* The search for the k-th key. `below` keys rank before `low`, and fewer than k until settled. */
typedef struct {
    uint64_t low, below;
    uint64_t settled; /* those keys include the first k, and there is room for them all */
    uint64_t counts[MC_DIGITS];
} mc_search_state;

/* The keys below `low` are certain. The first of the `optional` ones fill the rest of the room:
 * those that equal `low`, or any others once the search has settled. */
typedef struct {
    uint64_t certain, optional;
} mc_tally;

#endif

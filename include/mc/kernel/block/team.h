/* Where a work-item stands in its team, and how a team meets. `width` is nearly always a constant,
 * so the choices here cost nothing. */
#ifndef MC_KERNEL_BLOCK_TEAM_H
#define MC_KERNEL_BLOCK_TEAM_H

/* Operators and comparisons for any arithmetic type. Minimum and maximum ignore NaNs. */
#define MC_PLUS(a, b) ((a) + (b))
#define MC_MINUS(a, b) ((a) - (b))
#define MC_MINIMUM(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define MC_MAXIMUM(a, b) ((a) < (b) || (a) != (a) ? (b) : (a))
#define MC_LESS(a, b) ((a) < (b))
#define MC_GREATER(a, b) ((b) < (a))
#define MC_EQUAL(a, b) ((a) == (b))

/* Whether the team lies within one hardware warp, wherever it stands in its group. */
#define MC_TEAM_IN_WARP(width) (MC_WARP_SIZE % (width) == 0)

/* A team is cut into strips, which work apart before their results are joined. A strip is a
 * hardware warp if the team starts at a warp's edge or stays within one. */
#define MC_TEAM_SHUFFLES(width) (MC_TEAM_IN_WARP(width) || (MC_WARP_SIZE > 1 && (width) > 32))
#define MC_TEAM_STRIPS(width) (((width) + 31) / 32)

MC_PRIMITIVE uint32_t mc_team_rank(uint32_t width)
{
    mc_port_require_team(width);
    return mc_local_id() % width;
}

/* How many work-items this one's strip has. */
MC_PRIMITIVE uint32_t mc_strip_width(uint32_t width)
{
    return width % 32 && mc_team_rank(width) >= width / 32 * 32 ? width % 32 : 32;
}

/* These two are for teams that shuffle: the strip's first hardware lane, and the mask of all. */
MC_PRIMITIVE uint32_t mc_strip_first_lane(uint32_t width)
{
    return width < 32 ? mc_port_lane() / width * width : 0;
}

MC_PRIMITIVE uint32_t mc_strip_lanes(uint32_t width)
{
    return mc_low_bits(mc_strip_width(width)) << mc_strip_first_lane(width);
}

/* Waits for the team, and orders its local memory. */
MC_PRIMITIVE void mc_team_sync(uint32_t width)
{
    if (!MC_TEAM_IN_WARP(width)) mc_barrier();
    if (MC_TEAM_IN_WARP(width) && width > 1) mc_port_sync(mc_strip_lanes(width));
}

/* Where in the tile this work-item's item `i` stands, in each arrangement. */
MC_PRIMITIVE uint32_t mc_blocked_index(uint32_t width, uint32_t items, uint32_t i)
{
    return mc_team_rank(width) * items + i;
}

MC_PRIMITIVE uint32_t mc_striped_index(uint32_t width, uint32_t items, uint32_t i)
{
    (void)items;
    return i * width + mc_team_rank(width);
}

/* Striped within each hardware warp, and so blocked where there are none. */
MC_PRIMITIVE uint32_t mc_warp_striped_index(uint32_t width, uint32_t items, uint32_t i)
{
    if (!MC_TEAM_SHUFFLES(width)) return mc_blocked_index(width, items, i);
    uint32_t rank = mc_team_rank(width);
    return rank / 32 * 32 * items + i * mc_strip_width(width) + rank % 32;
}

typedef enum { MC_BLOCKED, MC_STRIPED, MC_WARP_STRIPED } mc_arrangement;

MC_PRIMITIVE uint32_t mc_arranged_index(mc_arrangement arrangement, uint32_t width, uint32_t items,
                                        uint32_t i)
{
    if (arrangement == MC_BLOCKED) return mc_blocked_index(width, items, i);
    if (arrangement == MC_STRIPED) return mc_striped_index(width, items, i);
    return mc_warp_striped_index(width, items, i);
}

/* Whether `index`, which is within the tile, is valid. The first test removes the second from code
 * that passes a full tile as a constant. */
MC_PRIMITIVE bool mc_is_valid(uint32_t index, uint32_t count, uint32_t tile)
{
    return count == tile || index < count;
}

/* The bound of a loop over valid items. A constant keeps a GPU's items in registers. A team of one
 * stops at `count`, so that the compiler can drop the test of each item and use vectors. */
#define MC_VISITED(width, items, count) ((width) == 1 ? (count) : (uint32_t)(items))

/* Work-items that each take `items` neighbours from local memory would meet in its banks if that
 * number is even. One spare slot after every 32 moves them apart. */
#define MC_TILE_SLOT(index, width, items) \
    ((index) + ((width) > 1 && (items) % 2 == 0 ? (index) / 32 : 0))
#define MC_TILE_SLOTS(width, items) (MC_TILE_SLOT((width) * (items)-1, width, items) + 1)

/* name_shuffle: for teams that shuffle, the value of the strip's work-item `from`, or with
 * `relative` of the one `from` places before this one. */
#define MC_STRIP_SHUFFLE(name, T, WIDTH) \
    MC_PRIMITIVE T name##_shuffle(T value, uint32_t from, bool relative) \
    { \
        union { \
            uint32_t words[(sizeof(T) + 3) / 4]; \
            T value; \
        } parts = {{0}}; \
        parts.value = value; \
        MC_UNROLL \
        for (uint32_t i = 0; i < sizeof parts.words / 4; i++) \
            parts.words[i] = relative \
                                 ? mc_port_shuffle_up(mc_strip_lanes(WIDTH), parts.words[i], from) \
                                 : mc_port_shuffle(mc_strip_lanes(WIDTH), parts.words[i], \
                                                   mc_strip_first_lane(WIDTH) + from); \
        return parts.value; \
    }

#endif

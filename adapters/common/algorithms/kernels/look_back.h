/* The sweep in a single pass. A tile posts its own state, joins the posts of earlier tiles back to
 * one that has posted its prefix, and then posts its own prefix. That waits for other groups, which
 * only CUDA allows; and tiles are taken by ticket, so every earlier one has started.
 *
 * Where grouping shows, posts are joined strictly from the left. A prefix is then that same chain,
 * so the bits do not depend on how far back one was found.
 *
 * `scratch` starts as zeros: the ticket counter, then a post for each tile. Every 64-bit word of a
 * post holds 32 bits of the state beside the post's kind. A post whose words agree is whole, so no
 * fence is needed, unless items move back in place: then a post also says that its tile was read.
 */

#ifndef MC_MOVES_BACK
#define MC_MOVES_BACK 0
#endif
#define MC_POST_WORDS ((MC_STATE_BYTES + 3) / 4)
#define MC_LOOK_BACK_TILES 256
#define MC_ALL_LANES 0xffffffffu

typedef enum { MC_NO_POST, MC_OWN_STATE, MC_PREFIX } mc_post_kind;

typedef union {
    uint32_t words[MC_POST_WORDS];
    mc_state state;
} mc_post;

typedef struct {
    mc_state seen[MC_LOOK_BACK_TILES]; /* by distance, from the tile just before */
    mc_state carry;
    uint32_t ticket;
} mc_look_back_storage;

MC_WARP_SCAN(mc_posts, mc_state, mc_join, 32, 1)

MC_PRIMITIVE void mc_write_post(volatile uint64_t *to, mc_post_kind kind, mc_state state)
{
    mc_post post = {{0}};
    post.state = state;
    MC_UNROLL
    for (uint32_t i = 0; i < MC_POST_WORDS; i++)
        to[i] = (uint64_t)kind << 32 | post.words[i];
}

MC_PRIMITIVE uint32_t mc_read_post(const volatile uint64_t *from, mc_state *state)
{
    mc_post post;
    uint32_t kind = MC_OWN_STATE | MC_PREFIX;
    MC_UNROLL
    for (uint32_t i = 0; i < MC_POST_WORDS; i++) {
        uint64_t word = from[i];
        post.words[i] = (uint32_t)word;
        kind &= (uint32_t)(word >> 32);
    }
    *state = post.state;
    return kind;
}

/* For one warp: fills `seen` as far as the nearest prefix, and gives its distance. When `seen` is
 * full, its last tiles are watched until one of them has its prefix. */
MC_PRIMITIVE uint32_t mc_gather_posts(mc_state *seen, const volatile uint64_t *posts, uint32_t tile)
{
    for (uint32_t depth = 0;;) {
        uint32_t distance = depth + mc_port_lane(), kind = MC_NO_POST;
        if (distance < tile)
            kind = mc_read_post(posts + (size_t)(tile - 1 - distance) * MC_POST_WORDS,
                                &seen[distance]);
        uint32_t prefixes = mc_port_ballot(MC_ALL_LANES, kind == MC_PREFIX);
        uint32_t ends = mc_port_ballot(MC_ALL_LANES, kind != MC_OWN_STATE);
        if (ends & -ends & prefixes) return depth + mc_lowest_bit(ends);
        if (!ends && depth + 32 < MC_LOOK_BACK_TILES) depth += 32;
    }
}

/* For one warp: the state before `tile`, which is not the first. */
MC_PRIMITIVE mc_state mc_look_back(mc_state *seen, const volatile uint64_t *posts, uint32_t tile)
{
    uint32_t count = mc_gather_posts(seen, posts, tile) + 1;
    mc_port_sync(MC_ALL_LANES);
    uint32_t share = MC_IS_EXACT ? (count + 31) / 32 : count;
    uint32_t i = MC_IS_EXACT ? mc_min_u32(mc_port_lane() * share, count - 1) : 0;
    uint32_t end = mc_min_u32(i + share, count);
    mc_state total = seen[count - 1 - i];
    MC_PORT_UNROLL_4
    for (i++; i < end; i++)
        total = mc_join(total, seen[count - 1 - i]);
    if (!MC_IS_EXACT) return total;
    return mc_posts_reduce_value((mc_posts_storage *)0, total, (count + share - 1) / share);
}

MC_PRIMITIVE void mc_sweep_tile(mc_storage *storage, mc_look_back_storage *shared,
                                const mc_arguments *args, volatile uint64_t *posts, uint32_t tile,
                                uint32_t count)
{
    uint64_t begin = (uint64_t)tile * MC_TILE;
    mc_item items[MC_ITEMS];
    mc_state states[MC_ITEMS], before, carry;
    mc_read_tile(storage, args, begin, count, items, states);
    mc_state total = mc_states_begin(&storage->scan, states, count, &before);
    bool carries = mc_start(args, &carry) || tile;
    bool overwrites = MC_MOVES_BACK && args->in == args->out;
    if (mc_local_id() < 32) {
        volatile uint64_t *post = posts + (size_t)tile * MC_POST_WORDS;
        if (overwrites) mc_fence(); /* the group's reads, before its post */
        if (tile && mc_local_id() == 0) mc_write_post(post, MC_OWN_STATE, total);
        if (tile) carry = mc_look_back(shared->seen, posts, tile);
        if (overwrites) mc_fence(); /* the posts that were seen, before any write or our prefix */
        if (mc_local_id() == 0) {
            if (carries) total = mc_join(carry, total);
            mc_write_post(post, MC_PREFIX, total);
            shared->carry = carry;
            if (begin + count == args->n) mc_finish(args, total);
        }
    }
    mc_barrier();
    carry = shared->carry;
    mc_states_finish_inclusive(states, count, before, carries, carry);
    mc_write_tile(storage, args, begin, count, items, states, carry, carry);
}

MC_KERNEL void mc_sweep_tiles(MC_PARAMETERS)
{
    MC_LOCAL_STORAGE mc_storage storage;
    MC_LOCAL_STORAGE mc_look_back_storage shared;
    const mc_arguments args = MC_ARGUMENTS;
    if (mc_local_id() == 0) shared.ticket = mc_atomic_add((uint32_t *)scratch, 1);
    mc_barrier();
    uint32_t tile = shared.ticket;
    uint64_t left = n - (uint64_t)tile * MC_TILE;
    volatile uint64_t *posts = (uint64_t *)scratch + MC_TICKET_WORDS;
    if (left >= MC_TILE)
        mc_sweep_tile(&storage, &shared, &args, posts, tile, MC_TILE);
    else
        mc_sweep_tile(&storage, &shared, &args, posts, tile, (uint32_t)left);
}

/* Taking a block of a slab with nothing cached. The lanes of a warp that want the same class share
 * their atomics and their searches. Where there are no warps, a lane is alone and the sharing
 * compiles away.
 *
 * Lanes try their cursor, then the class's tree, then the room of near classes, then free pages. A
 * second round does the same, but scrapes up whatever is left, and ends with free pages again, as
 * slabs may have emptied since. At each step the lanes that still wait form parties, whose first
 * lanes reserve side by side. */
#ifndef MC_KERNEL_HEAP_SMALL_H
#define MC_KERNEL_HEAP_SMALL_H

/* How often lanes look for the slab that another caller makes before they make one of their own. If
 * every racing caller made one at once, a GPU would turn the whole heap into slabs of one block. */
#define MC_SMALL_LOOKS 128u

/* After losing listed slabs to others this many times, lanes turn to free pages. */
#define MC_SMALL_RACES 4u

/* A lane's part in a reservation. */
typedef struct {
    uint32_t slab;
    uint32_t state; /* just before it */
    uint32_t lanes; /* all that it serves; 0 if it has nothing for this one */
} mc_share;

/* Splits `lanes` into runs of `lot`, and gives this lane's. */
MC_HOT_FUNCTION uint32_t mc_party_of(uint32_t lanes, uint32_t lot)
{
    return mc_popcount(lanes) > lot ? mc_port_match(lanes, mc_heap_rank(lanes) / lot) : lanes;
}

/* Deals out the grant of each party's first lane, and takes those who are served off `*waiting`. */
MC_HOT_FUNCTION mc_share mc_party_deal(uint32_t *waiting, uint32_t party, mc_grant grant)
{
    uint32_t lanes = *waiting, leader = mc_lowest_bit(party);
    bool served = mc_heap_rank(party) < mc_port_shuffle(lanes, grant.count, leader);
    mc_share share = {0, 0, 0};
    share.slab = mc_port_shuffle(lanes, grant.slab, leader);
    share.state = mc_port_shuffle(lanes, grant.state, leader);
    *waiting = mc_port_ballot(lanes, !served);
    if (served) share.lanes = party & ~*waiting;
    return share;
}

/* Reserves from the slabs that are listed at `worth`, until this lane is served or none is left.
 * Only lanes that would take crumbs keep trying however many races they lose. */
MC_FUNCTION mc_share mc_small_from_tree(mc_heap_ref heap, uint32_t *waiting, uint32_t size_class,
                                        uint32_t worth, uint32_t near)
{
    mc_share share = {0, 0, 0};
    uint32_t lot = mc_class_slab_blocks(heap, size_class), races = 0;
    for (uint32_t attempt = 0; races < MC_SMALL_RACES || worth == MC_ROOM_CRUMBS; attempt++) {
        uint32_t lanes = *waiting;
        if (!mc_port_ballot(lanes, mc_tree_bound(heap, size_class) >= worth)) break;
        uint32_t party = mc_party_of(lanes, lot);
        uint32_t turn = mc_heap_rank(party) ? MC_HEAP_NONE : mc_heap_rank(lanes) / lot;
        uint32_t slab = mc_class_find(heap, lanes, size_class, worth, near, attempt, turn);
        uint32_t finders = mc_popcount(mc_port_ballot(lanes, slab != MC_HEAP_NONE));
        if (!finders) continue;
        mc_grant grant = mc_grant_none();
        if (slab != MC_HEAP_NONE)
            grant = mc_slab_reserve(heap, slab, size_class, mc_popcount(party));
        share = mc_party_deal(waiting, party, grant);
        if (share.lanes) break;
        /* More is to be found in lots of the size that these were. */
        if (*waiting != lanes) lot = mc_max_u32(mc_popcount(lanes ^ *waiting) / finders, 1);
        races += *waiting == lanes;
        near = MC_HEAP_NONE;
    }
    return share;
}

/* Reserves from the class's ample slabs, and then from any room of the classes up to `last`. */
MC_FUNCTION mc_share mc_small_from_slabs(mc_heap_ref heap, uint32_t *waiting, uint32_t size_class,
                                         uint32_t last, uint32_t near)
{
    for (uint32_t worth = MC_ROOM_AMPLE;; worth = MC_ROOM_CRUMBS) {
        mc_share share = mc_small_from_tree(heap, waiting, size_class, worth, near);
        if (share.lanes || !last) return share;
        if (mc_heap_rank(*waiting) == 0) {
            size_class = mc_class_next_lender(heap, size_class + (worth == MC_ROOM_CRUMBS), last);
            if (size_class) mc_class_list_cursors(heap, size_class);
        }
        mc_port_sync(*waiting); /* the listings, before every lane's search */
        size_class = mc_lanes_first(*waiting, size_class);
        if (!size_class) return share;
    }
}

/* Reserves from the slab of the shard's cursor, whose value becomes `*seen`. */
MC_HOT_FUNCTION mc_share mc_small_from_cursor(mc_heap_ref heap, uint32_t *waiting,
                                              uint32_t size_class, uint32_t shard, uint32_t *seen)
{
    uint32_t cursor = 0;
    mc_grant grant = mc_grant_none();
    if (mc_heap_rank(*waiting) == 0) {
        cursor = mc_atomic_load(mc_class_cursor(heap, size_class, shard));
        uint32_t slab = mc_cursor_slab(cursor);
        if (slab != MC_HEAP_NONE)
            grant = mc_slab_reserve(heap, slab, size_class, mc_popcount(*waiting));
    }
    *seen = mc_lanes_first(*waiting, cursor);
    return mc_party_deal(waiting, *waiting, grant);
}

/* Reserves from new slabs. Sets `*hope` if any lane is served, or is to try the cursor again. */
MC_FUNCTION mc_share mc_small_from_pages(mc_heap_ref heap, uint32_t *waiting, uint32_t size_class,
                                         uint32_t shard, uint32_t seen, bool patient, bool *hope)
{
    uint32_t party = mc_party_of(*waiting, mc_class_slab_blocks(heap, size_class));
    mc_grant grant = mc_grant_none();
    bool again = false;
    if (mc_heap_rank(party) == 0)
        grant = mc_class_reserve_new(heap, size_class, mc_popcount(party), shard, seen, patient,
                                     &again);
    *hope = mc_port_ballot(*waiting, again || grant.count);
    return mc_party_deal(waiting, party, grant);
}

/* For lanes that the cursor's value `seen` did not serve. */
MC_COLD_FUNCTION mc_share mc_small_refill(mc_heap_ref heap, uint32_t waiting, uint32_t size_class,
                                          bool borrow, uint32_t shard, uint32_t seen)
{
    bool scraping = false, hope;
    for (uint32_t looks = 0;; scraping = !hope) {
        uint32_t last = 0, first = mc_lowest_bit(waiting);
        if (scraping)
            last = borrow ? MC_HEAP_LARGE - 1 : size_class;
        else if (borrow && !(seen & MC_CURSOR_REFILLING))
            last = mc_lanes_first(waiting, mc_class_last_near(heap, size_class));
        mc_share share =
            mc_small_from_slabs(heap, &waiting, size_class, last, mc_cursor_slab(seen));
        if (share.lanes) {
            if (mc_port_lane_anew() == first && mc_state_class(share.state) == size_class)
                mc_cursor_move(heap, size_class, shard, seen, share.slab);
            return share;
        }
        share = mc_small_from_pages(heap, &waiting, size_class, shard, seen, looks < MC_SMALL_LOOKS,
                                    &hope);
        if (share.lanes || (scraping && !hope)) return share;
        uint32_t before = seen;
        share = mc_small_from_cursor(heap, &waiting, size_class, shard, &seen);
        if (share.lanes) return share;
        looks = seen == before ? looks + 1 : 0;
    }
}

/* Finds a vacant slot for each of `lanes` that has none, from `near` on. Each lane reads a word,
 * and the vacancies that they see are dealt out in turn. */
MC_FUNCTION uint32_t mc_small_seek_slot(mc_heap_words slots, uint32_t capacity, uint32_t lanes,
                                        uint32_t near, uint32_t slot)
{
    uint32_t words = (capacity + 31) / 32, word = near / 32 + mc_heap_rank(lanes);
    for (uint32_t needy; (needy = mc_port_ballot(lanes, slot == MC_HEAP_NONE));) {
        uint32_t vacant = 0;
        if (word >= words) word -= words;
        if (mc_heap_rank(lanes) < words) vacant = mc_slab_vacancies(slots, capacity, word);
        vacant = vacant >> near % 32 | vacant << -near % 32;

        uint32_t skips = mc_heap_rank(needy), choice = MC_HEAP_NONE;
        MC_PORT_KEEP_LOOP
        for (uint32_t seers = mc_port_ballot(lanes, vacant != 0); seers; seers &= seers - 1) {
            uint32_t bits = mc_port_shuffle(lanes, vacant, mc_lowest_bit(seers));
            uint32_t base = mc_port_shuffle(lanes, word, mc_lowest_bit(seers)) * 32;
            if (skips < mc_popcount(bits)) choice = base + (mc_nth_bit(bits, skips) + near) % 32;
            skips -= mc_popcount(bits); /* wraps once it has been met */
        }
        if (slot == MC_HEAP_NONE && choice != MC_HEAP_NONE &&
            !(mc_atomic_or(slots + choice / 32, 1u << choice % 32) >> choice % 32 & 1)) {
            slot = choice;
            mc_port_order(); /* the block's last free, before its use */
        }
        word += mc_min_u32(mc_popcount(lanes), words);
    }
    return slot;
}

/* A slab that is being filled has its vacant slots right after its count. Tries those, with one or
 * per word, and gives MC_HEAP_NONE to a lane whose slot was taken. */
MC_HOT_FUNCTION uint32_t mc_small_guess_slot(mc_heap_words slots, mc_share share)
{
    uint32_t rank = mc_heap_rank(share.lanes), slot = mc_state_count(share.state) + rank;
    bool leads = rank == 0 || slot % 32 == 0;
    uint32_t old = 0;
    if (leads) {
        uint32_t bits = mc_low_bits(mc_popcount(share.lanes) - rank) << slot % 32;
        old = mc_atomic_or(slots + slot / 32, bits);
        mc_port_order(); /* each block's last free, before its use */
    }
    uint32_t leaders = mc_port_ballot(share.lanes, leads) & mc_low_bits(mc_port_lane_anew() + 1);
    old = mc_port_shuffle(share.lanes, old, mc_highest_bit(leaders));
    mc_port_sync(share.lanes);
    return old >> slot % 32 & 1 ? MC_HEAP_NONE : slot;
}

/* Turns a reservation into a block for each of its lanes. Those who guess wrong start far from
 * callers with neighbouring counts. */
MC_HOT_FUNCTION MC_GLOBAL char *mc_small_claim(mc_heap_ref heap, mc_share share)
{
    mc_heap_words slots = mc_heap_slots(heap, share.slab);
    uint32_t slot = mc_small_guess_slot(slots, share);
    if (mc_port_ballot(share.lanes, slot == MC_HEAP_NONE)) {
        uint32_t capacity = mc_state_capacity(share.state);
        slot = mc_small_seek_slot(slots, capacity, share.lanes,
                                  mc_state_count(share.state) * 33 % capacity, slot);
    }
    return mc_heap_page_address(heap, share.slab) +
           slot * mc_heap_class_size(mc_state_class(share.state));
}

/* With `borrow`, a block of a larger class will do when memory is short. */
MC_HOT_FUNCTION MC_GLOBAL char *mc_small_malloc(mc_heap_ref heap, uint32_t size_class, bool borrow)
{
    uint32_t waiting =
        mc_port_match(mc_port_active_lanes(), (uint64_t)heap + size_class * 2 + borrow);
    uint32_t shard = mc_port_worker(), seen;
    mc_share share = mc_small_from_cursor(heap, &waiting, size_class, shard, &seen);
    if (!share.lanes) share = mc_small_refill(heap, waiting, size_class, borrow, shard, seen);
    return share.lanes ? mc_small_claim(heap, share) : (MC_GLOBAL char *)0;
}

#endif

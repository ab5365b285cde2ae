/* Slab refill and reclaim: slabs.h, classes.h, small.h, blocks.h and the claims of pages.h in
 * include/mc/kernel/heap. Each inline is the C function of the same name, and each step that touches
 * shared memory is one of its atomics.
 *
 * Scaled down: three pages, whose bits lie in words of two; two classes; one cursor and one hint
 * leaf for each; no borrowing. A search for pages may give any run that was free, which covers the
 * rover and the tree of free pages. Hints change in one step here; hints.pml has their protocol. */

#ifndef WORKERS
#define WORKERS 2
#endif
#ifndef MALLOCS
#define MALLOCS 3 /* by all workers together */
#endif

#define PAGES 3
#define NONE 255

/* A full-length slab holds two blocks: of half a page in SMALL, of a page in BIG. */
#define SMALL 1
#define BIG 2
#define FULL_PAGES(class) (class)
#define HALVES(class) (class)

#define MAKE(class, pages) ((class) << 6 | ((pages) - 1) << 5)
#define CLASS(s) ((s) >> 6)
#define LENGTH(s) (((s) >> 5 & 1) + 1)
#define COUNT(s) ((s) & 31)
#define CAPACITY(s) (2 * LENGTH(s) / HALVES(CLASS(s)))
#define ROOM(s, class) (CLASS(s) == (class) && COUNT(s) < CAPACITY(s) -> CAPACITY(s) - COUNT(s) : 0)

#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define BITS(first, count) (((1 << (count)) - 1) << (first))
#define WORD_OF(page) BITS((page) / 2 * 2, 2)
#define IS_FREE(page, count) ((page) + (count) <= PAGES && !(taken & BITS(page, count)))

#define REFILLING 1
#define CURSOR(slab) (((slab) + 1) * 2)
#define CURSOR_SLAB(value) ((value) / 2 - 1)

#define TREE(class) ((class) - 1)
#define UNLISTED(class) ((class) + 1)

byte state[PAGES], slots[PAGES], taken, heads, cursor[BIG + 1];
bit bound[4];
byte tokens[4]; /* a bit for each worker whose token for the hint is still good */

/* Only the assertions read these. */
byte live; /* a bit for each half page that is in a block */
byte mallocs, finished;

#define ME (1 << _pid)
#define BLOCK(slot) BITS(2 * slab + (slot) * HALVES(class), HALVES(class))
#define BLOCKS(set) (((set) & 1 -> BLOCK(0) : 0) | ((set) & 2 -> BLOCK(1) : 0))

inline hint_raise(node) { d_step { bound[node] = 1; tokens[node] = 0 } }
inline hint_mark(node) { tokens[node] = tokens[node] | ME }
inline hint_lower(node)
{
    d_step {
        if
        :: tokens[node] & ME -> bound[node] = 0; tokens[node] = 0
        :: else
        fi
    }
}

inline pages_clear(start, count)
{
    taken = taken & ~(BITS(start, count) & WORD_OF(start));
    if
    :: BITS(start, count) & ~WORD_OF(start) -> taken = taken & ~(BITS(start, count) & ~WORD_OF(start))
    :: else
    fi
}

/* One word of a claim. `won` gathers the pages, and `ok` says whether those were all. */
inline pages_claim_word(mask)
{
    d_step { ok = !(taken & (mask)); won = won | (mask) & ~taken; taken = taken | (mask) }
}

inline pages_claim()
{
    pages_claim_word(BITS(slab, pages) & WORD_OF(slab));
    if
    :: ok && BITS(slab, pages) & ~WORD_OF(slab) -> pages_claim_word(BITS(slab, pages) & ~WORD_OF(slab))
    :: else
    fi;
#ifdef FAULT_ROLLBACK /* gives back pages that others own */
    won = BITS(slab, pages);
#endif
    d_step { taken = (ok -> taken : taken & ~won); won = 0 }
}

inline slab_unreserve(amount)
{
    d_step { state[slab] = state[slab] - (amount); now = state[slab]; ok = false }
    if
    :: CLASS(now) && COUNT(now) == 0 ->
        d_step {
#ifdef FAULT_RETIRE /* a store in place of the swap */
            ok = true;
#else
            ok = state[slab] == now;
#endif
            assert(!ok || !(live & BITS(2 * slab, 2 * LENGTH(now))));
            state[slab] = (ok -> 0 : state[slab])
        }
    :: else
    fi;
    if
    :: ok -> heads = heads & ~(1 << slab); pages_clear(slab, LENGTH(now))
    :: !ok && CLASS(now) && ROOM(now, CLASS(now)) > 0 && ROOM(now, CLASS(now)) <= (amount) ->
        hint_raise(TREE(CLASS(now)))
    :: else
    fi;
    d_step { now = 0; ok = false }
}

inline slab_reserve()
{
    asked = MIN(want, ROOM(state[slab], class));
    if
    :: asked ->
        d_step {
            before = state[slab];
            state[slab] = state[slab] + asked;
            granted = MIN(asked, ROOM(before, class));
#ifdef FAULT_REUSE /* trusts that the page still starts a slab of the class */
            granted = (CLASS(before) != class -> asked : granted);
#endif
            asked = asked - granted;
            before = (granted -> before : 0)
        }
        if
#ifdef FAULT_OVERSHOOT /* takes it back without a look at what it hid */
        :: asked -> d_step { state[slab] = state[slab] - asked; asked = 0 }
#else
        :: asked -> slab_unreserve(asked); asked = 0
#endif
        :: else
        fi
    :: else
    fi
}

/* With mc_slab_take_pages, which falls back on a shorter slab. */
inline slab_create()
{
    do
    :: atomic {
            if
            :: IS_FREE(0, pages) -> slab = 0
            :: IS_FREE(1, pages) -> slab = 1
            :: IS_FREE(2, pages) -> slab = 2
            :: else -> slab = NONE
            fi
        }
        if
        :: slab == NONE && pages == 1 -> break
        :: slab == NONE && pages > 1 -> pages = 1
        :: else ->
            pages_claim();
            if
            :: ok ->
                heads = heads | 1 << slab;
                d_step {
                    before = MAKE(class, pages);
                    granted = MIN(want, CAPACITY(before));
#ifdef FAULT_OPEN /* a store, which wipes out overshoot */
                    state[slab] = 0;
#endif
                    state[slab] = state[slab] + before + granted;
                    ok = false
                }
                break
            :: else
            fi
        fi
    od;
    pages = 0
}

inline cursor_list(value)
{
    if
    :: (value) >= CURSOR(0) && ROOM(state[CURSOR_SLAB(value)], class) -> hint_raise(TREE(class))
    :: else
    fi
}

inline class_list_cursors()
{
    if
    :: bound[UNLISTED(class)] ->
        hint_mark(UNLISTED(class));
        to_list = cursor[class];
        cursor_list(to_list);
        to_list = 0;
        hint_lower(UNLISTED(class))
    :: else
    fi
}

#define LOWEST(bits) ((bits) & 1 -> 0 : ((bits) & 2 -> 1 : 2))

inline class_scan_leaf()
{
    d_step { won = heads; slab = NONE }
    do
    :: won ->
        d_step {
            slab = (ROOM(state[LOWEST(won)], class) -> LOWEST(won) : NONE);
            won = (slab == NONE -> won & (won - 1) : 0)
        }
    :: else -> break
    od
}

/* With mc_class_find and mc_class_try_leaf, whose first scan only spares a mark and changes nothing.
 * Unless it takes crumbs, a caller may give up at any time, as it does after lost races. */
inline small_from_tree(crumbs)
{
    do
    :: !granted && bound[TREE(class)] ->
        hint_mark(TREE(class));
        class_scan_leaf();
        if
        :: slab == NONE -> hint_lower(TREE(class)); break
        :: else -> tokens[TREE(class)] = tokens[TREE(class)] & ~ME; slab_reserve()
        fi
    :: granted || !bound[TREE(class)] || !(crumbs) -> break
    od
}

inline class_reserve_new()
{
    d_step {
        elected = !(seen & REFILLING) && cursor[class] == seen;
        cursor[class] = cursor[class] | elected;
        pages = (elected -> FULL_PAGES(class) : (want * HALVES(class) + 1) / 2)
    }
    /* Of the looks at the cursor, only the last matters: it may come at any time. */
    again = !elected && 2 * pages / HALVES(class) >= 2 * want && cursor[class] != (seen | REFILLING);
    if
    :: again -> pages = 0
    :: else ->
        slab_create();
        to_list = (granted && ROOM(before + granted, class) -> CURSOR(slab) : 0);
        if
        :: elected ->
            d_step { cursor[class] = to_list; elected = false }
#ifndef FAULT_UNLISTED /* nobody learns of the cursor's slab */
            if
            :: to_list -> hint_raise(UNLISTED(class))
            :: else
            fi;
#endif
#ifdef FAULT_DISPLACED /* takes the cursor's old slab to be full still */
            to_list = 0
#else
            to_list = seen
#endif
        :: else
        fi;
        cursor_list(to_list);
        to_list = 0
    fi
}

/* With mc_class_next_lender, for the class itself. Near the heap's end it scrapes in any round. */
inline small_from_slabs()
{
    small_from_tree(false);
    if
    :: !granted ->
        class_list_cursors();
        small_from_tree(true)
    :: granted || !scraping
    fi
}

/* With mc_small_from_cursor, mc_cursor_move and mc_small_from_pages. */
inline small_refill()
{
    do
    :: seen = cursor[class];
        if
        :: seen >= CURSOR(0) -> slab = CURSOR_SLAB(seen); slab_reserve()
        :: else
        fi;
        if
        :: granted -> break
        :: else
        fi;
        small_from_slabs();
        if
        :: granted ->
            d_step {
                ok = !(seen & REFILLING) && cursor[class] == seen;
                cursor[class] = (ok -> CURSOR(slab) : cursor[class])
            }
            if
            :: ok -> ok = false; cursor_list(seen)
            :: else
            fi;
            break
        :: else -> slab = 0
        fi;
        class_reserve_new();
        if
        :: granted || scraping && !again -> break
        :: else -> d_step { scraping = !again; again = false; slab = 0; seen = 0 }
        fi
    od;
    atomic { scraping = false; seen = 0; want = 0 }
}

inline slots_or(chosen)
{
    d_step {
        won = (chosen) & ~slots[slab];
        slots[slab] = slots[slab] | (chosen);
        assert(CLASS(state[slab]) == class && !(live & BLOCKS(won)));
        assert(!(BLOCKS(won) & ~BITS(2 * slab, 2 * LENGTH(state[slab]))));
        live = live | BLOCKS(won);
        mine = mine | won;
        granted = granted - (won + 1) / 2;
        won = 0
    }
}

/* Lanes that lose the slot after the count go on to mc_small_seek_slot. */
inline small_claim()
{
    slots_or(BITS(COUNT(before), granted));
    do
    :: granted ->
        d_step {
            asked = BITS(0, CAPACITY(before)) & ~slots[slab];
            assert(asked); /* a reservation always finds its bits */
            asked = 1 << LOWEST(asked)
        }
        slots_or(asked)
    :: else -> break
    od;
    atomic { before = 0; asked = 0 }
}

inline block_free()
{
    d_step {
        /* mc_block_place finds the slab from the block's page. */
        assert((heads & BITS(slab, LENGTH(state[slab]))) == 1 << slab);
        assert((slots[slab] & mine) == mine);
        live = live & ~BLOCKS(mine);
#ifndef FAULT_ORDER
        slots[slab] = slots[slab] & ~mine
#endif
    }
    slab_unreserve((mine + 1) / 2);
#ifdef FAULT_ORDER /* the count goes down before the bits are cleared */
    slots[slab] = slots[slab] & ~mine
#endif
}

/* mc_heap_check: nothing has leaked, and all room can be found. */
inline check()
{
    for (slab : 0 .. PAGES - 1) {
        now = state[slab];
        class = CLASS(now);
        assert(COUNT(now) == (slots[slab] + 1) / 2 && (heads >> slab & 1) == (now != 0));
        if
        :: now ->
            assert(class && COUNT(now) > 0 && !(won & BITS(slab, LENGTH(now))));
            assert(!ROOM(now, class) || bound[TREE(class)] ||
                   cursor[class] == CURSOR(slab) && bound[UNLISTED(class)]);
            won = won | BITS(slab, LENGTH(now));
            mine = mine | BLOCKS(slots[slab])
        :: else
        fi
    }
    assert(taken == won && live == mine && !((cursor[SMALL] | cursor[BIG]) & REFILLING))
}

/* A warp's leader, which asks for one or two blocks, and then keeps or frees them. */
active [WORKERS] proctype worker()
{
    byte class, want, slab, pages, asked, granted, before, now, seen, to_list, won, mine;
    bool ok, elected, again, scraping;
    do
    :: atomic {
            mallocs < MALLOCS -> mallocs++;
            if
            :: class = SMALL; want = 1
            :: class = SMALL; want = 2
            :: class = BIG; want = 1
            fi
        }
        small_refill();
        if
        :: granted ->
            small_claim();
            if
            :: block_free()
            :: skip
            fi
        :: else
        fi;
        d_step { class = 0; slab = 0; mine = 0 }
    :: else -> break
    od;
    atomic {
        finished++;
        if
        :: finished == WORKERS -> check()
        :: else
        fi
    }
}

/* The hint tree over the free pages: hints.h, and the announcements of pages.h, in
 * include/mc/kernel/heap. Each inline is the C function of the same name, and each step that touches
 * shared memory is one of its atomics. The classes' trees and the unlisted hints use the same code
 * with bounds of 0 and 1.
 *
 * Scaled down: a root over two leaves of one page each, so a leaf's bound is the length of the free
 * run from its page, and a run may reach into the next leaf. Once all work-items have ended, no
 * bound may be too low. */

#ifndef WORKERS
#define WORKERS 3
#endif
#ifndef CALLS
#define CALLS 3 /* by all workers together */
#endif

#define PAGES 2
#define ROOT PAGES

#define BOUND(hint) ((hint) & 3)
#define MARK 4
#define VERSION 8
#define WITH_BOUND(hint, bound) ((hint) & ~7 | (bound))

#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define MAX(a, b) ((a) > (b) -> (a) : (b))
#define RUN_FROM(page) (taken[page] -> 0 : ((page) == 0 && !taken[1] -> 2 : 1))

byte node[ROOT + 1];
bit taken[PAGES];
bit owned[PAGES]; /* by a block that anyone may free */
byte calls, finished;
bool started;

#define SWAP(index, expected, desired) \
    seen = node[index]; node[index] = (seen == (expected) -> (desired) : seen)

#ifdef FAULT_KEEP_MARK /* raising looks at the bound alone */
#define MUST_RAISE(hint, bound) (BOUND(hint) < (bound))
#else
#define MUST_RAISE(hint, bound) ((hint) & MARK || BOUND(hint) < (bound))
#endif

inline hint_raise(index, bound)
{
    hint = node[index];
    do
    :: MUST_RAISE(hint, bound) ->
        d_step {
            SWAP(index, hint, WITH_BOUND(hint, MAX(BOUND(hint), bound)));
            hint = (seen == hint -> 3 : seen); /* 3 ends the loop */
            seen = 0
        }
    :: else -> hint = 0; break
    od
}

#ifdef FAULT_VERSION /* one mark looks like another */
#define MARKED(hint) ((hint) | MARK)
#else
#define MARKED(hint) ((hint) + VERSION | MARK)
#endif

inline hint_mark(index)
{
    token = node[index];
    if
    :: !(token & MARK) ->
        d_step {
            SWAP(index, token, MARKED(token));
            token = (seen == token -> MARKED(token) : seen);
            seen = 0
        }
    :: else
    fi
}

inline hint_lower(index)
{
    d_step {
        if
        :: token & MARK -> SWAP(index, token, WITH_BOUND(token, MIN(BOUND(token), length)))
        :: else
        fi;
        token = 0; seen = 0; length = 0
    }
}

inline tree_raise(leaf, least)
{
    hint_raise(leaf, least);
    hint_raise(ROOT, least)
}

inline pages_announce()
{
#ifdef FAULT_NEIGHBOUR /* forgets that the run below has grown */
    below = 0;
#else
    below = page == 1 && !taken[0];
#endif
    length = below + 1 + (page == 0 && !taken[1]);
    if
    :: below -> tree_raise(0, length); length--
    :: else
    fi;
    tree_raise(page, length);
    atomic { below = 0; length = 0 }
}

inline pages_lower_leaf()
{
    hint_mark(page);
    length = !taken[page];
    length = length + (length && page == 0 && !taken[1]);
    hint_lower(page)
}

/* What mc_tree_next and mc_tree_pick do with a parent that has misled them. */
inline lower_root()
{
    hint_mark(ROOT);
    length = BOUND(node[1]);
    length = MAX(length, BOUND(node[0]));
    hint_lower(ROOT)
}

/* Both pages, as if their bits lay in two words. */
inline pages_claim()
{
    d_step { won = !taken[0]; taken[0] = 1 }
    if
    :: won ->
        d_step { won = !taken[1]; taken[1] = 1 }
        if
        :: won -> d_step { owned[0] = 1; owned[1] = 1; won = 0 }
        :: else ->
            taken[0] = 0;
#ifndef FAULT_ROLLBACK /* takes the claim back in silence */
            pages_announce()
#endif
        fi
    :: else
    fi
}

inline check()
{
    assert(BOUND(node[0]) >= RUN_FROM(0) && BOUND(node[1]) >= RUN_FROM(1));
    assert(BOUND(node[ROOT]) >= MAX(RUN_FROM(0), RUN_FROM(1)))
}

/* Any use of the pages, under bounds that are tight or as high as can be. */
inline start()
{
    if :: taken[0] = 1; owned[0] = 1 :: skip fi;
    if :: taken[1] = 1; owned[1] = 1 :: skip fi;
    if
    :: node[0] = RUN_FROM(0); node[1] = RUN_FROM(1)
    :: node[0] = 2; node[1] = 1
    fi;
    if :: node[ROOT] = MAX(node[0], node[1]) :: node[ROOT] = 2 fi;
    started = true
}

active [WORKERS] proctype worker()
{
    byte page, hint, token, seen, length;
    bit below, won;
    atomic {
        if
        :: _pid == 0 -> start()
        :: started
        fi
    }
    do
    :: atomic { calls < CALLS -> calls++; if :: page = 0 :: page = 1 fi }
        if
        :: d_step { owned[page] -> owned[page] = 0; taken[page] = 0 }; pages_announce()
        :: d_step { !taken[page] -> taken[page] = 1; owned[page] = 1 }
        :: page == 0 -> pages_claim()
        :: page == 1 -> page = 0; lower_root()
        :: pages_lower_leaf()
        fi;
        page = 0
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

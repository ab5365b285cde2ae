/* The ways in which the heap benchmark uses a block. Unless one says otherwise, a block is
 * malloced, gets its first word written, and is freed by the same item when all have theirs. */
#ifndef BENCH_HEAP_CHORE_H
#define BENCH_HEAP_CHORE_H

typedef enum {
    PLAIN,
    ZEROED,   /* by calloc */
    ALIGNED,  /* to 256 bytes */
    GROWN,    /* from a quarter of its size, by two reallocs */
    BRIEF,    /* freed at once */
    SHUFFLED, /* freed by a distant item */
    CHORES
} chore;

#endif

/* The table of kernels for one size of word on one path. */
#ifndef CPU_SORT_WORDS_H
#define CPU_SORT_WORDS_H

#include "ranks.h"

#if CPU_VECTOR_BYTES >= 32
#include "quicksort.h"
#define SORT_KERNELS \
    { \
        is_sorted, survey, tag, find_tie, quicksort, choose_pivot, partition \
    }
#else
#define SORT_KERNELS \
    { \
        is_sorted, survey, tag, find_tie, NULL, NULL, NULL \
    }
#endif

#endif

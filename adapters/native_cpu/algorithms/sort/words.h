/* The table of kernels for one size of word on one path. */
#ifndef CPU_SORT_WORDS_H
#define CPU_SORT_WORDS_H

#include "ranks.h"
#include "tiny.h"

#if CPU_VECTOR_BYTES >= 32
#include "kinds.h"
#include "quicksort.h"
#define VECTOR_KERNELS quicksort, choose_pivot, partition, count_kinds, fill
#else
#define VECTOR_KERNELS .quicksort = NULL
#endif

#define SORT_KERNELS is_sorted, survey, tag, order_few, order_tiny, find_ties, VECTOR_KERNELS

#endif

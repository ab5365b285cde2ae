/* The word that words32_path.c or words64_path.c is about. */
#ifndef CPU_SORT_WORD_H
#define CPU_SORT_WORD_H

#include "kernels.h"

#define PASTE(first, second) first##second
#define CONCATENATE(first, second) PASTE(first, second)

#if WORD_BITS == 32
typedef int32_t word;
typedef uint32_t unsigned_word;
#define WORD_MAX INT32_MAX
#else
typedef int64_t word;
typedef uint64_t unsigned_word;
#define WORD_MAX INT64_MAX
#endif

#endif

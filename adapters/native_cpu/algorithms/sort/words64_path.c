#define WORD_BITS 64
#include "words.h"

#include "algorithms/paths.h"

const sort_kernels CPU_ON_PATH(sort_words64) = {SORT_KERNELS};

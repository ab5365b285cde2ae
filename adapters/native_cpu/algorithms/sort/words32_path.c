#define WORD_BITS 32
#include "words.h"

#include "algorithms/paths.h"

const sort_kernels CPU_ON_PATH(sort_words32) = {SORT_KERNELS};

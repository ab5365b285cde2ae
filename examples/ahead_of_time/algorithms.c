#include <mc/rehearse.h>

#include "operators.h"

void mc_rehearse(mc_queue *queue, size_t n, void *const *arrays)
{
    mc_sort(queue, longest_first(), arrays[0], n);
    mc_reduce(queue, mc_sum(MC_U32), arrays[0], n, arrays[1]);
}

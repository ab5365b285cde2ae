#include "operators.h"

void mc_rehearse(mc_queue *queue, size_t n, void *const *arrays)
{
    mc_reduce(queue, product(), arrays[0], n, arrays[1]);
}

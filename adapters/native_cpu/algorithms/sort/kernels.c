#include "kernels.h"

#include "algorithms/paths.h"

CPU_DECLARE_PATHS(const sort_kernels, sort_words32);
CPU_DECLARE_PATHS(const sort_kernels, sort_words64);

uint64_t sort_lane_orders[256];

__attribute__((constructor(101))) static void list_lane_orders(void)
{
    for (unsigned set = 0; set < 256; set++) {
        unsigned places[] = {0, 8 - (unsigned)__builtin_popcount(set)};
        for (uint64_t lane = 0; lane < 8; lane++)
            sort_lane_orders[set] |= lane << 8 * places[set >> lane & 1]++;
    }
}

const sort_kernels *sort_kernels_for(uint32_t key_size)
{
    return key_size == 8 ? CPU_CHOSEN(sort_words64) : CPU_CHOSEN(sort_words32);
}

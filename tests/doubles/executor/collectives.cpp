// Where lanes wait for each other. As on a GPU, nobody waits for a lane that has exited.
#include <algorithm>

#include "executor/counters.h"
#include "executor/faults.h"
#include "executor/grid.h"
#include "executor/schedule.h"

namespace
{
constexpr uint64_t UNDEFINED_VALUE = 0xa5a5a5a5a5a5a5a5;

template <class Test> Mask lanes_where(const Warp &warp, Mask lanes, Test test)
{
    Mask found = 0;
    for_each_lane(lanes, [&](unsigned lane) { found |= Mask(test(warp.lanes[lane])) << lane; });
    return found;
}

void set_results(Warp &warp, Mask lanes, uint64_t result)
{
    for_each_lane(lanes, [&](unsigned lane) { warp.lanes[lane].result = result; });
}

void match(Warp &warp, Mask members)
{
    while (members) {
        uint64_t value = warp.lanes[__builtin_ctz(members)].value;
        Mask equal =
            lanes_where(warp, members, [&](const Lane &lane) { return lane.value == value; });
        set_results(warp, equal, equal);
        members &= ~equal;
    }
}

void shuffle(Warp &warp, Mask members)
{
    for_each_lane(members, [&](unsigned index) {
        Lane &lane = warp.lanes[index];
        lane.result = members & bit(lane.source) ? warp.lanes[lane.source].value : UNDEFINED_VALUE;
    });
}

void ballot(Warp &warp, Mask members)
{
    auto voted = [](const Lane &lane) { return lane.value != 0; };
    set_results(warp, members, lanes_where(warp, members, voted));
}

// Values are widened with their own sign, so signed comparisons suit both int and unsigned.
int64_t combine(Collective kind, int64_t left, int64_t right)
{
    switch (kind) {
    case Collective::sum:
        return left + right;
    case Collective::minimum:
        return std::min(left, right);
    case Collective::maximum:
        return std::max(left, right);
    case Collective::bits_and:
        return left & right;
    case Collective::bits_or:
        return left | right;
    default:
        return left ^ right;
    }
}

void reduce(Warp &warp, Mask members, Collective kind)
{
    int64_t result = warp.lanes[__builtin_ctz(members)].value;
    for_each_lane(members & (members - 1),
                  [&](unsigned lane) { result = combine(kind, result, warp.lanes[lane].value); });
    set_results(warp, members, result);
}

void try_collective(Warp &warp, const Lane &waiter)
{
    Mask members = waiter.mask & warp.alive;
    auto differs = [&](const Lane &lane) {
        return lane.mask != waiter.mask || lane.collective != waiter.collective;
    };
    if (members & ~warp.in_collective || lanes_where(warp, members, differs)) return;
    if (waiter.collective == Collective::ballot) ballot(warp, members);
    if (waiter.collective == Collective::match) match(warp, members);
    if (waiter.collective == Collective::shuffle) shuffle(warp, members);
    if (waiter.collective >= Collective::sum) reduce(warp, members, waiter.collective);
    warp.in_collective &= ~members;
    warp.ready |= members;
    counters.collective_instructions++;
}

void try_barrier(Block &block)
{
    if (block.arrived == 0 || block.arrived < block.alive) return;
    for (Warp *warp : block.warps) {
        set_results(*warp, warp->at_barrier, block.votes);
        warp->ready |= warp->at_barrier;
        warp->at_barrier = 0;
        requeue(*warp);
    }
    block.arrived = block.votes = 0;
}
} // namespace

unsigned mc_sim_active_mask()
{
    yield(THIS_FRAME);
    return running.group;
}

unsigned long mc_sim_collective(Collective kind, unsigned mask, unsigned long value,
                                unsigned source_lane)
{
    Lane &lane = *running.lane;
    if (!(mask & bit(lane.index)))
        fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "lane %u is missing from its own mask %#010x",
              lane.index, mask);
    lane.collective = kind;
    lane.mask = mask;
    lane.value = value;
    lane.source = source_lane % WARP_SIZE;
    lane.warp->in_collective |= bit(lane.index);
    try_collective(*lane.warp, lane);
    suspend(THIS_FRAME);
    return lane.result;
}

unsigned mc_sim_barrier(bool vote)
{
    Lane &lane = *running.lane;
    Block &block = *lane.warp->block;
    lane.warp->at_barrier |= bit(lane.index);
    block.arrived++;
    block.votes += vote;
    try_barrier(block);
    suspend(THIS_FRAME);
    return unsigned(lane.result);
}

void release_after_exit(Warp &warp)
{
    for_each_lane(warp.in_collective, [&](unsigned lane) {
        if (warp.in_collective & bit(lane)) try_collective(warp, warp.lanes[lane]);
    });
    try_barrier(*warp.block);
}

// A barrier alone cannot deadlock, so some lane is in a collective.
void report_deadlock(const Block &block)
{
    Warp *const *warp = block.warps.data();
    while (!(*warp)->in_collective)
        warp++;
    running.lane = &(*warp)->lanes[__builtin_ctz((*warp)->in_collective)];
    fault(CUDA_ERROR_LAUNCH_TIMEOUT,
          "deadlock: a warp operation waits for mask %#010x, while lanes %#010x are in warp "
          "operations and lanes %#010x at __syncthreads",
          running.lane->mask, (*warp)->in_collective, (*warp)->at_barrier);
}

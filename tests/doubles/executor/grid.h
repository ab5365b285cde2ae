// The blocks, warps and lanes of the launch that is running.
#pragma once

#include <vector>

#include "common/protocol.h"
#include "common/system.h"
#include "executor/fibre.h"

constexpr unsigned WARP_SIZE = 32;

using Mask = uint32_t;

// A place in the program with the calls that led there. Earlier places compare lower.
using Site = unsigned __int128;

struct Block;
struct Warp;

struct Lane {
    Fibre fibre;
    void *root_frame;
    Warp *warp;
    unsigned index;
    uint3 thread;

    // Valid while it waits in a collective.
    Collective collective;
    Mask mask;
    unsigned source;
    uint64_t value;

    uint64_t result; // of its latest collective or barrier
};

// alive = ready + in_collective + at_barrier + the lanes yet to take their turn in this step.
struct Warp {
    Mask alive, ready, in_collective, at_barrier;
    Mask stalled;   // ready lanes that the schedule holds back
    int queue_slot; // among the runnable warps, or -1
    Block *block;
    Site sites[WARP_SIZE];
    Lane lanes[WARP_SIZE];
};

struct Block {
    uint3 index;
    unsigned alive, arrived, votes;
    std::vector<Warp *> warps;
    std::vector<char> shared;
};

struct Kernel {
    const KernelEntry *entry;
    size_t shared_bytes;
};

// In one step, a group of lanes at the same site each run on to their next one.
struct Running {
    Launch launch;
    Lane *lane; // null between steps
    Mask group;
    bool switch_at_plain_accesses;
};
extern Running running;

inline Mask bit(unsigned lane)
{
    return 1U << lane;
}

template <class Action> void for_each_lane(Mask lanes, Action action)
{
    for (; lanes; lanes &= lanes - 1)
        action(unsigned(__builtin_ctz(lanes)));
}

void run_grid(const Launch &launch, const Kernel &kernel, const char *arguments);

// Stops the running lane until it is ready and its turn comes. `frame` is that of the function
// which kernel code called.
void suspend(void *const *frame);

// The same, for a lane that waits for nothing.
inline void yield(void *const *frame)
{
    running.lane->warp->ready |= bit(running.lane->index);
    suspend(frame);
}

#define THIS_FRAME static_cast<void *const *>(__builtin_frame_address(0))

// Ends the waits that the running lane's exit leaves complete.
void release_after_exit(Warp &warp);

[[noreturn]] void report_deadlock(const Block &block);

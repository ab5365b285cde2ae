// Decides which lanes run next.
#pragma once

#include "executor/grid.h"

struct Residency {
    uint64_t blocks;
    bool last_block_first;
};

struct Step {
    Warp *warp;
    Mask lanes;
    unsigned first_lane; // turns go upwards from here, and wrap around
};

// Starts a launch with the habits that its seed gives.
Residency draw_schedule(const Launch &launch, uint64_t block_count, unsigned warps_per_block);

// Must follow every change to a warp's ready lanes, by the end of the step.
void requeue(Warp &warp);

// False when no lane is ready.
bool choose_step(Step &step);

#include "executor/grid.h"

#include <algorithm>
#include <memory>

#include "executor/counters.h"
#include "executor/schedule.h"

Running running;

namespace
{
// Blocks and warps are kept between launches, since stacks are dear.
std::vector<std::unique_ptr<Block>> blocks;
std::vector<std::unique_ptr<Warp>> warps;

Kernel kernel;
const char *arguments;
Fibre scheduler;
Step step; // its lanes are those yet to take their turn

uint64_t volume(uint3 size)
{
    return uint64_t(size.x) * size.y * size.z;
}

uint3 coordinates(uint64_t index, uint3 size)
{
    return {unsigned(index % size.x), unsigned(index / size.x % size.y),
            unsigned(index / size.x / size.y)};
}

void run_next_lane(Fibre *from)
{
    if (!step.lanes) {
        running.lane = nullptr;
        return switch_fibre(from, scheduler);
    }
    Mask later = step.lanes & ~0U << step.first_lane;
    unsigned index = __builtin_ctz(later ? later : step.lanes);
    step.lanes &= ~bit(index);
    running.lane = &step.warp->lanes[index];
    switch_fibre(from, running.lane->fibre);
}

void lane_main()
{
    Lane &lane = *running.lane;
    lane.root_frame = __builtin_frame_address(0);
    for (;;) {
        kernel.entry->call(arguments);
        lane.warp->alive &= ~bit(lane.index);
        lane.warp->block->alive--;
        release_after_exit(*lane.warp);
        run_next_lane(&lane.fibre);
    }
}

// The top 100 bits hold the five outermost return addresses, and the rest is a hash of them all.
// A frame starts with its caller's frame and the return address. The kernel's own is left out.
Site site_of(void *const *frame, const void *root_frame)
{
    auto module = reinterpret_cast<uintptr_t>(kernel.entry) - MIB; // code lies just below data
    Site order = 0;
    uint32_t hash = 0;
    for (auto *caller = static_cast<void *const *>(frame[0]); caller[0] != root_frame;
         frame = caller, caller = static_cast<void *const *>(frame[0])) {
        uintptr_t address = reinterpret_cast<uintptr_t>(frame[1]) - module;
        order = order >> 20 | Site(address) << 108;
        hash = (hash + uint32_t(address)) * 0x9e3779b1;
    }
    return order >> 28 << 28 | hash >> 4;
}

Warp &warp_at(size_t index)
{
    if (index < warps.size()) return *warps[index];
    Warp &warp = *warps.emplace_back(std::make_unique<Warp>());
    warp.queue_slot = -1;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        warp.lanes[lane].fibre = make_fibre(lane_main);
        warp.lanes[lane].warp = &warp;
        warp.lanes[lane].index = lane;
    }
    return warp;
}

Block &resident_block(size_t slot, unsigned warp_count)
{
    if (slot == blocks.size()) blocks.push_back(std::make_unique<Block>());
    Block &block = *blocks[slot];
    block.warps.clear();
    for (unsigned index = 0; index < warp_count; index++) {
        Warp &warp = warp_at(slot * warp_count + index);
        warp.block = &block;
        for (Lane &lane : warp.lanes)
            lane.thread = coordinates(index * WARP_SIZE + lane.index, running.launch.block);
        block.warps.push_back(&warp);
    }
    return block;
}

void start(Block &block, uint64_t index)
{
    block.index = coordinates(index, running.launch.grid);
    block.alive = unsigned(volume(running.launch.block));
    block.shared.assign(kernel.shared_bytes, char(0xa5));
    unsigned left = block.alive;
    for (Warp *warp : block.warps) {
        unsigned lanes = std::min(left, WARP_SIZE);
        left -= lanes;
        warp->alive = warp->ready = Mask((uint64_t(1) << lanes) - 1);
        std::fill_n(warp->sites, WARP_SIZE, 0);
        requeue(*warp);
    }
}

void run_step()
{
    running.group = step.lanes;
    step.warp->ready &= ~step.lanes;
    run_next_lane(&scheduler);
    count_step();
    requeue(*step.warp);
}
} // namespace

void suspend(void *const *frame)
{
    Lane &lane = *running.lane;
    lane.warp->sites[lane.index] = site_of(frame, lane.root_frame);
    run_next_lane(&lane.fibre);
}

void run_grid(const Launch &launch, const Kernel &launched, const char *launch_arguments)
{
    running.launch = launch;
    kernel = launched;
    arguments = launch_arguments;
    uint64_t block_count = volume(launch.grid), started = 0;
    auto warp_count = unsigned(round_up(volume(launch.block), WARP_SIZE) / WARP_SIZE);
    start_counting(block_count * volume(launch.block));
    Residency residency = draw_schedule(launch, block_count, warp_count);

    auto refill = [&](Block &block) {
        if (started == block_count) return;
        start(block, residency.last_block_first ? block_count - 1 - started : started);
        started++;
    };
    for (size_t slot = 0; slot < residency.blocks; slot++)
        refill(resident_block(slot, warp_count));
    while (choose_step(step)) {
        run_step();
        if (step.warp->block->alive == 0) refill(*step.warp->block);
    }
    for (size_t slot = 0; slot < residency.blocks; slot++)
        if (blocks[slot]->alive) report_deadlock(*blocks[slot]);
}

uint3 mc_sim_thread_index()
{
    return running.lane->thread;
}

uint3 mc_sim_block_index()
{
    return running.lane->warp->block->index;
}

uint3 mc_sim_block_size()
{
    return running.launch.block;
}

uint3 mc_sim_grid_size()
{
    return running.launch.grid;
}

unsigned mc_sim_lane()
{
    return running.lane->index;
}

char *mc_sim_shared_memory()
{
    return running.lane->warp->block->shared.data();
}

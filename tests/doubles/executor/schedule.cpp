#include "executor/schedule.h"

#include <algorithm>

#include "common/random.h"

namespace
{
// A period is the mean number of steps between two such events, and 0 means never.
struct Habits {
    bool take_turns;
    uint32_t switch_period; // to another warp
    uint32_t split_period;  // only some of the lanes at a site go on
    uint32_t stray_period;  // lanes go on although others of their warp are behind
    uint32_t stall_period;
    uint32_t longest_stall_exponent;
    uint32_t most_stalls;
};

struct Stall {
    uint64_t until;
    Warp *warp;
    Mask lanes;
};

// Even converged lanes stray now and then, or a lane could spin for ever on one behind it.
constexpr uint32_t RARELY = 4096;
constexpr unsigned CONVERGED_WARPS = 256, MOST_ADVERSARIAL_WARPS = 64;

Random chance;
Habits habits;
uint64_t now; // in steps
std::vector<Warp *> runnable;
std::vector<Stall> stalls; // the last ends first
Warp *favoured;

Habits draw_habits()
{
    Habits drawn = {};
    drawn.switch_period = chance.one_in(2) ? 1 : chance.power_of_two(1, 6);
    drawn.split_period = chance.one_in(4) ? chance.power_of_two(1, 6) : 0;
    drawn.stray_period = chance.one_in(3) ? chance.power_of_two(1, 6) : RARELY;
    drawn.stall_period = chance.one_in(4) ? 0 : chance.power_of_two(2, 8);
    drawn.longest_stall_exponent = 6 + chance.below(11);
    drawn.most_stalls = chance.power_of_two(0, 3);
    return drawn;
}

unsigned any_lane(Mask lanes)
{
    for (unsigned skip = chance.below(__builtin_popcount(lanes)); skip; skip--)
        lanes &= lanes - 1;
    return __builtin_ctz(lanes);
}

// Running the lanes that are furthest behind lets them catch up, which is how a warp reconverges.
Mask choose_lanes(const Warp &warp)
{
    Mask eligible = warp.ready & ~warp.stalled, lanes = 0;
    bool stray = chance.one_in(habits.stray_period);
    Site site = stray ? warp.sites[any_lane(eligible)] : ~Site(0);
    for_each_lane(eligible, [&](unsigned lane) {
        if (warp.sites[lane] == site) {
            lanes |= bit(lane);
        } else if (warp.sites[lane] < site && !stray) {
            site = warp.sites[lane];
            lanes = bit(lane);
        }
    });
    if (chance.one_in(habits.split_period)) lanes &= Mask(chance.next()) | bit(any_lane(lanes));
    return lanes;
}

Warp &choose_warp()
{
    if (habits.take_turns) return *runnable[now % runnable.size()];
    if (!favoured || favoured->queue_slot < 0 || chance.one_in(habits.switch_period))
        favoured = runnable[chance.below(runnable.size())];
    return *favoured;
}

// Only schedules that split warps hold back part of one.
void stall(Warp &warp, Mask chosen)
{
    bool one_lane = habits.split_period && chance.one_in(2);
    Mask lanes = one_lane ? bit(any_lane(chosen)) : warp.ready & ~warp.stalled;
    Stall added = {now + chance.power_of_two(2, habits.longest_stall_exponent), &warp, lanes};
    auto ends_sooner = [&](const Stall &other) { return other.until < added.until; };
    stalls.insert(std::find_if(stalls.begin(), stalls.end(), ends_sooner), added);
    warp.stalled |= lanes;
    requeue(warp);
}

void end_stalls()
{
    for (; !stalls.empty() && (stalls.back().until <= now || runnable.empty()); stalls.pop_back()) {
        stalls.back().warp->stalled &= ~stalls.back().lanes;
        requeue(*stalls.back().warp);
    }
}
} // namespace

Residency draw_schedule(const Launch &launch, uint64_t block_count, unsigned warps_per_block)
{
    chance = Random(launch.seed);
    now = 0;
    favoured = nullptr;
    if (launch.schedule == MC_DOUBLES_CONVERGED) {
        habits = {true, 1, 0, RARELY, 0, 0, 0};
        running.switch_at_plain_accesses = false;
        return {std::min<uint64_t>(block_count, CONVERGED_WARPS / warps_per_block), false};
    }
    habits = draw_habits();

    // Large launches keep to what is fast: few stacks, and no switch at plain accesses.
    bool small = block_count * warps_per_block <= 1024;
    running.switch_at_plain_accesses = chance.one_in(4) && small;
    unsigned resident_warps = small && !chance.one_in(4) ? MOST_ADVERSARIAL_WARPS : 8;
    unsigned resident = std::max(resident_warps / warps_per_block, 2U);
    return {std::min<uint64_t>(block_count, resident), chance.one_in(4)};
}

void requeue(Warp &warp)
{
    bool can_run = warp.ready & ~warp.stalled;
    if (can_run && warp.queue_slot < 0) {
        warp.queue_slot = int(runnable.size());
        runnable.push_back(&warp);
    } else if (!can_run && warp.queue_slot >= 0) {
        runnable[warp.queue_slot] = runnable.back();
        runnable.back()->queue_slot = warp.queue_slot;
        runnable.pop_back();
        warp.queue_slot = -1;
    }
}

bool choose_step(Step &step)
{
    for (;; now++) {
        end_stalls();
        if (runnable.empty()) return false;
        Warp &warp = choose_warp();
        step = {&warp, choose_lanes(warp), habits.take_turns ? 0 : chance.below(WARP_SIZE)};
        if (stalls.size() == habits.most_stalls || !chance.one_in(habits.stall_period)) break;
        stall(warp, step.lanes);
    }
    now++;
    return true;
}

#include "executor/counters.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

mc_doubles_counters counters;

namespace
{
constexpr uintptr_t LINE_BYTES = 128;

mc_doubles_counters before_step;
std::vector<std::tuple<Access, const void *, uintptr_t>> lines_in_step;
std::unordered_map<uintptr_t, uint64_t> atomics_by_line; // has every line that was touched

void count_lines_in_step()
{
    std::sort(lines_in_step.begin(), lines_in_step.end());
    auto end = std::unique(lines_in_step.begin(), lines_in_step.end());
    for (auto touch = lines_in_step.begin(); touch != end; ++touch) {
        auto [access, code, line] = *touch;
        counters.atomic_lines += access == Access::atomic;
        counters.volatile_lines += access == Access::volatile_access;
        counters.plain_lines += access == Access::plain;
        uint64_t atomics = atomics_by_line[line] += access == Access::atomic;
        counters.hottest_line_atomics = std::max(counters.hottest_line_atomics, atomics);
    }
    lines_in_step.clear();
}
} // namespace

void start_counting(uint64_t threads)
{
    before_step = counters = {};
    counters.launches = 1;
    counters.threads = threads;
}

void count_line(Access access, const void *code, const void *address)
{
    lines_in_step.emplace_back(access, code, reinterpret_cast<uintptr_t>(address) / LINE_BYTES);
}

// A step holds at most one atomic, volatile access or fence per lane, and the same for them all.
void count_step()
{
    counters.atomic_instructions += counters.atomics != before_step.atomics;
    counters.volatile_instructions += counters.volatile_accesses != before_step.volatile_accesses;
    counters.fence_instructions += counters.fences != before_step.fences;
    before_step = counters;
    if (!lines_in_step.empty()) count_lines_in_step();
}

mc_doubles_counters finish_counting()
{
    counters.distinct_lines = atomics_by_line.size();
    atomics_by_line.clear();
    return counters;
}

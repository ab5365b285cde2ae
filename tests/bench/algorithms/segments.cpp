/* Segmented sums on the native CPU, beside a plain loop, and beside what no segmented sum can do
 * without: one reduction of the items and one fill of the results. */
#include <algorithm>
#include <numeric>
#include <vector>

#include "problem.hpp"

namespace
{

enum column : size_t { segmented, reduce_and_fill, plain_loop };

struct segmented_sum {
    std::vector<uint32_t> items, sums, expected;
    std::vector<uint64_t> offsets;
};

void sum_serially(const uint32_t *items, const uint64_t *offsets, size_t segments, uint32_t *sums)
{
    for (size_t i = 0; i < segments; i++)
        sums[i] = std::accumulate(items + offsets[i], items + offsets[i + 1], 0U);
}

void solve(segmented_sum &task, size_t way)
{
    const uint32_t *items = task.items.data(), zero = 0;
    uint32_t *sums = task.sums.data();
    size_t n = task.items.size(), segments = task.sums.size();
    if (way == plain_loop) return sum_serially(items, task.offsets.data(), segments, sums);
    if (way == segmented) {
        BENCH_OK(mc_segmented_reduce(our_queue(), mc_sum(MC_U32), items, n, task.offsets.data(),
                                     segments, sums));
    } else {
        BENCH_OK(mc_fill(our_queue(), sums, &zero, sizeof zero, segments * sizeof zero));
        BENCH_OK(mc_reduce(our_queue(), mc_sum(MC_U32), items, n, sums));
    }
    BENCH_OK(mc_queue_wait(our_queue()));
}

double sample(void *data, size_t way, size_t)
{
    segmented_sum &task = *static_cast<segmented_sum *>(data);
    std::fill(task.sums.begin(), task.sums.end(), 0xdeadbeef);
    problem timing = {};
    timing.repeats = bench_quick ? 1 : 20;
    double time = timed(timing, [&] {
        solve(task, way);
        return 0;
    });
    if (way == reduce_and_fill)
        BENCH_CHECK(task.sums[0] == std::accumulate(task.items.begin(), task.items.end(), 0U));
    else
        BENCH_CHECK(task.sums == task.expected);
    return time;
}

template <typename Length>
void run(bench_table *table, const char *label, size_t segments, Length length_of)
{
    if (!bench_selected(label)) return;
    segmented_sum task = {
        {}, std::vector<uint32_t>(segments), std::vector<uint32_t>(segments), {0}};
    uint64_t state = segments;
    for (size_t i = 0; i < segments; i++)
        task.offsets.push_back(task.offsets.back() + length_of(i, bench_random(&state)));
    task.items.resize(task.offsets.back());
    for (uint32_t &item : task.items)
        item = static_cast<uint32_t>(bench_random(&state));
    sum_serially(task.items.data(), task.offsets.data(), segments, task.expected.data());
    double costs[BENCH_MAX_COLUMNS];
    bench_compare(table->column_count, sample, &task, costs);
    bench_table_row(table, label, costs);
}

} // namespace

void run_segments()
{
    static const char *const columns[] = {"ours", "reduce and fill", "plain loop"};
    bench_table table = {"Microseconds per call", columns, BENCH_COUNT(columns), 0, {}, {}};
    run(&table, "segments, one among empty", 1000001,
        [](size_t i, uint64_t) { return i == 500000 ? 2000000 : 0; });
    run(&table, "segments of 0 to 4", 1000000, [](size_t, uint64_t bits) { return bits % 5; });
    run(&table, "segments of 0 to 200", 20000, [](size_t, uint64_t bits) { return bits % 201; });
    bench_table_end(&table);
}

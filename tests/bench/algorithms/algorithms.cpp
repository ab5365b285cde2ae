/* The device-wide algorithms other than the sorts, beside the best peer of each row. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "data.hpp"
#include "problem.hpp"

namespace
{

struct row {
    const char *name;
    algorithm kind;
    bool depends_on_data;
    size_t run_length; /* of keys, or 0 to draw them */
};

const row rows[] = {
    {"reduce f32", algorithm::reduce, false, 0},
    {"scan u32", algorithm::scan, false, 0},
    {"select u32", algorithm::select, true, 0},
    {"histogram u8", algorithm::histogram, true, 0},
    {"histogram f32", algorithm::histogram_wide, true, 0},
    {"by key, runs of 8", algorithm::reduce_by_key, false, 8},
    {"by key", algorithm::reduce_by_key, true, 0},
};

struct race {
    problem task;
    std::vector<contender *> contenders;
    std::vector<uint32_t> expected, expected_keys;
};

template <typename Item> void allocate(Item *&items, size_t n)
{
    if (on_native_cpu())
        BENCH_OK(mc_alloc(our_queue(), n * sizeof *items, reinterpret_cast<void **>(&items)));
    else
        items = static_cast<Item *>(bench_array(n, sizeof *items));
}

void release(const problem &task)
{
    for (void *array : std::initializer_list<void *>{task.floats, task.words, task.keys, task.bytes,
                                                     task.out, task.out_keys}) {
        if (on_native_cpu())
            BENCH_OK(mc_free(our_queue(), array));
        else
            free(array);
    }
}

template <typename Item, typename Make>
void generate(Item *&items, size_t n, distribution kind, Make make)
{
    uint64_t state = n + sizeof *items;
    allocate(items, n);
    for (size_t i = 0; i < n; i++)
        items[i] = static_cast<Item>(make(draw(kind, i, n, &state), i));
}

/* Summed floats are small whole numbers, so that every order of additions gives one result. Of
 * uniform data, half is selected, and one key in eight starts a run. */
problem pose(const row &shape, size_t n, distribution kind)
{
    problem task = {
        shape.kind, n,  bench_quick ? 1 : 1 + 2000000 / (n + (on_native_cpu() ? 0 : 100000)),
        {},         {}, {},
        {},         {}, {},
        0};
    uint32_t key = 0;
    auto starts_run = [&](uint64_t bits, size_t i) {
        return shape.run_length ? i % shape.run_length == 0 : bits >> 61 == 1;
    };
    allocate(task.out, n);
    switch (shape.kind) {
    case algorithm::reduce:
        generate(task.floats, n, kind, [](uint64_t bits, size_t) { return int(bits % 17) - 8; });
        return task;
    case algorithm::histogram:
        generate(task.bytes, n, kind,
                 [](uint64_t bits, size_t) { return (bits >> 32) * 255 >> 32; });
        return task;
    case algorithm::histogram_wide:
        generate(task.floats, n, kind,
                 [](uint64_t bits, size_t) { return float(bits >> 40) * 0x1p-24F * wide_upper; });
        return task;
    case algorithm::select:
        generate(task.bytes, n, kind, [](uint64_t bits, size_t) { return bits >> 63; });
        break;
    case algorithm::reduce_by_key:
        generate(task.keys, n, kind,
                 [&](uint64_t bits, size_t i) { return key += starts_run(bits, i); });
        allocate(task.out_keys, n);
        break;
    case algorithm::scan:
        break;
    }
    generate(task.words, n, distribution::uniform, [](uint64_t bits, size_t) { return bits; });
    return task;
}

/* Passes over the same data keep getting faster for a while, and OpenMP's threads spin on after
 * their work. So that no contender's time depends on who came before, each first runs untimed. */
void warm_up(contender *solve, problem &task)
{
    const double seconds = 0.01;
    for (double end = bench_seconds() + seconds; !bench_quick && bench_seconds() < end;)
        if (std::isnan(solve(task))) return;
}

double sample(void *data, size_t index, size_t)
{
    race &now = *static_cast<race *>(data);
    problem &task = now.task;
    warm_up(now.contenders[index], task);
    task.out_words = now.expected.size();
    std::fill_n(task.out, task.out_words, 0xdeadbeef);
    std::fill_n(task.out_keys, now.expected_keys.size(), 0xdeadbeef);
    double time = now.contenders[index](task);
    if (std::isnan(time)) return time;
    BENCH_CHECK(task.out_words == now.expected.size());
    BENCH_CHECK(std::equal(now.expected.begin(), now.expected.end(), task.out));
    BENCH_CHECK(std::equal(now.expected_keys.begin(), now.expected_keys.end(), task.out_keys));
    return time;
}

void run(bench_table *table, const char *label, problem task,
         const std::vector<contender *> &contenders)
{
    serial(task);
    race now = {task, contenders, {task.out, task.out + task.out_words}, {}};
    if (task.out_keys) now.expected_keys.assign(task.out_keys, task.out_keys + task.out_words);
    double costs[BENCH_MAX_COLUMNS], &best = costs[contenders.size()];
    bench_compare(contenders.size(), sample, &now, costs);
    best = NAN;
    for (size_t i = 1; i < contenders.size(); i++)
        best = std::fmin(best, costs[i]);
    bench_table_row(table, label, costs);
    release(task);
}

void run_size(const char *size_name, size_t n)
{
    static const char *const cpu_columns[] = {"ours",          "serial",     "std on TBB", "OpenMP",
                                              "Thrust OpenMP", "Thrust TBB", "best"};
    static const char *const opencl_columns[] = {"ours", "Boost.Compute"};
    std::vector<contender *> contenders = {ours,   serial,        standard_parallel,
                                           openmp, thrust_openmp, thrust_tbb};
    bench_table table = {"Microseconds per call", cpu_columns, BENCH_COUNT(cpu_columns), 0, {}, {}};
    if (!on_native_cpu()) {
        contenders = {ours, boost_compute};
        table.columns = opencl_columns;
        table.column_count = BENCH_COUNT(opencl_columns);
    }
    for (const row &shape : rows) {
        for (distribution kind : distributions) {
            char label[64];
            snprintf(label, sizeof label, "%s %s %s", size_name, shape.name,
                     shape.depends_on_data ? name_of(kind) : "");
            if (bench_selected(label)) run(&table, label, pose(shape, n, kind), contenders);
            if (!shape.depends_on_data) break;
        }
    }
    bench_table_end(&table);
}

} // namespace

int main(int argc, char **argv)
{
    bench_start(argc, argv,
                "Times reduce, scan, select, histogram, and reduce by key and by segment.",
                nullptr);
    if (!on_native_cpu() && strcmp(mc_device_adapter(bench_device()), "opencl") != 0)
        bench_fail(
            "the peers run on the CPU and on OpenCL: set MC_ADAPTERS to native_cpu or opencl");
    run_size("1e3", 1000);
    run_size("1e5", 100000);
    if (on_native_cpu()) run_segments();
    if (bench_quick) return 0;
    run_size("1e7", 10000000);
    run_size("1e8", 100000000);
}

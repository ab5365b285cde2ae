/* The sorts, beside the best peer of each row. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <unistd.h>
#include <vector>

#include "data.hpp"
#include "sort.hpp"

namespace
{

mc_queue *queue;
bool on_native_cpu;

/* An array of the host as the device sees it, until the result is copied back. */
template <typename Item> class mirror
{
  public:
    mirror(Item *items, size_t n) : device(items), host(items), size(n * sizeof *items)
    {
        if (!host || on_native_cpu) return;
        BENCH_OK(mc_alloc(queue, size, reinterpret_cast<void **>(&device)));
        BENCH_OK(mc_copy(queue, device, host, size));
        BENCH_OK(mc_queue_wait(queue));
    }
    mirror(const mirror &) = delete;
    ~mirror()
    {
        if (device == host) return;
        BENCH_OK(mc_copy(queue, host, device, size));
        BENCH_OK(mc_free(queue, device));
    }

    Item *device;

  private:
    Item *host;
    size_t size;
};

double sort_ours(const sort_problem &task)
{
    static const mc_type types[] = {MC_U32, MC_U64, MC_F32};
    mc_order order = mc_ascending(types[task.keys.index()]);
    auto sort_all = [&](auto *host_keys) {
        mirror keys(host_keys, task.n * task.arrays);
        mirror values(task.values, task.n * task.arrays);
        return time_sorts(task, [&](size_t at) {
            BENCH_OK(task.values ? mc_sort_pairs(queue, order, keys.device + at, values.device + at,
                                                 sizeof *task.values, task.n)
                                 : mc_sort(queue, order, keys.device + at, task.n));
            BENCH_OK(mc_queue_wait(queue));
        });
    };
    return std::visit(sort_all, task.keys);
}

const struct {
    const char *name;
    sort_contender *sort;
    bool on_native_cpu;
} peers[] = {{"serial", sort_serial, true},         {"std-TBB", sort_standard_parallel, true},
             {"vqsort", sort_vqsort, true},         {"Thrust-OpenMP", sort_thrust_openmp, true},
             {"Thrust-TBB", sort_thrust_tbb, true}, {"Boost.Compute", sort_boost_compute, false}};

std::vector<sort_contender *> contenders;
std::vector<const char *> columns;

/* The input, the array that is sorted, and the first contender's result, which all must match. */
template <typename Item> struct column {
    std::vector<Item> input, expected;
    Item *items = nullptr;

    explicit column(size_t n) : input(n)
    {
        if (on_native_cpu)
            BENCH_OK(mc_alloc(queue, n * sizeof *items, reinterpret_cast<void **>(&items)));
        else if (n)
            items = static_cast<Item *>(bench_array(n, sizeof *items));
    }
    column(const column &) = delete;
    ~column()
    {
        if (on_native_cpu)
            BENCH_OK(mc_free(queue, items));
        else
            free(items);
    }
    bool is_as_expected()
    {
        if (expected.empty()) expected.assign(items, items + input.size());
        return std::equal(expected.begin(), expected.end(), items);
    }
};

template <typename Key> struct race {
    column<Key> keys;
    column<uint32_t> values;
    size_t n;

    static double sample(void *data, size_t index, size_t round)
    {
        race &now = *static_cast<race *>(data);
        std::copy(now.keys.input.begin(), now.keys.input.end(), now.keys.items);
        std::copy(now.values.input.begin(), now.values.input.end(), now.values.items);
        double time = contenders[index](
            {now.keys.items, now.values.items, now.n, now.keys.input.size() / now.n});
        if (std::isnan(time)) return time;
        if (!std::is_sorted(now.keys.items, now.keys.items + now.n)) {
            if (contenders[index] == sort_ours) bench_fail("our keys are not sorted");
            /* vqsort 1.0.3 does this to floats with many repeats. */
            if (round == 0) printf("%s leaves the next row's keys unsorted\n", columns[index]);
            return NAN;
        }
        if (!now.keys.is_as_expected() || !now.values.is_as_expected())
            bench_fail("%s disagrees with an earlier result", columns[index]);
        /* OpenMP's threads spin for a while after their work, which would slow the next one. */
        if (contenders[index] == sort_thrust_openmp && !bench_quick) usleep(10000);
        return time;
    }
};

template <typename Key> Key key_from(uint64_t bits)
{
    if constexpr (std::is_floating_point_v<Key>)
        return static_cast<Key>(static_cast<double>(bits) * 0x1p-64 - 0.25);
    else
        return static_cast<Key>(bits >> (64 - 8 * sizeof(Key)));
}

/* After the common kinds of data comes one with just 16 different keys. */
template <typename Key> void generate(std::vector<Key> &keys, size_t n, size_t kind)
{
    uint64_t state = n;
    for (size_t i = 0; i < keys.size(); i++) {
        keys[i] = key_from<Key>(kind < BENCH_COUNT(distributions)
                                    ? draw(distributions[kind], i % n, n, &state)
                                    : bench_random(&state) % 16 * 0x9e3779b97f4a7c15);
    }
}

template <typename Key>
void run_rows(bench_table *table, const char *size_name, size_t n, const char *name, bool pairs)
{
    for (size_t kind = 0; kind <= BENCH_COUNT(distributions); kind++) {
        char label[64];
        snprintf(label, sizeof label, "%s %s %s", size_name, name,
                 kind < BENCH_COUNT(distributions) ? name_of(distributions[kind]) : "16 keys");
        if (!bench_selected(label)) continue;
        size_t arrays = bench_quick ? 1 : 1 + 400000 / (n + (on_native_cpu ? 0 : 50000));
        race<Key> now = {column<Key>(n * arrays), column<uint32_t>(pairs ? n * arrays : 0), n};
        generate(now.keys.input, n, kind);
        std::iota(now.values.input.begin(), now.values.input.end(), 0);
        double costs[BENCH_MAX_COLUMNS], &best = costs[contenders.size()];
        bench_compare(contenders.size(), now.sample, &now, costs);
        best = NAN;
        for (size_t i = 1; i < contenders.size(); i++)
            best = std::fmin(best, costs[i]);
        bench_table_row(table, label, costs);
    }
}

void run_size(const char *size_name, size_t n)
{
    bench_table table = {"Microseconds per sort", columns.data(), columns.size(), 0, {}, {}};
    run_rows<uint32_t>(&table, size_name, n, "u32", false);
    run_rows<uint64_t>(&table, size_name, n, "u64", false);
    run_rows<float>(&table, size_name, n, "f32", false);
    run_rows<uint32_t>(&table, size_name, n, "pairs u32", true);
    run_rows<uint64_t>(&table, size_name, n, "pairs u64", true);
    bench_table_end(&table);
}

void choose_peers(char **names, char **end)
{
    contenders = {sort_ours};
    columns = {"ours"};
    for (const auto &peer : peers) {
        auto is_named = [&](const char *name) { return strcmp(name, peer.name) == 0; };
        if (peer.on_native_cpu != on_native_cpu) continue;
        if (names != end && std::none_of(names, end, is_named)) continue;
        contenders.push_back(peer.sort);
        columns.push_back(peer.name);
    }
    if (names != end && contenders.size() != 1 + static_cast<size_t>(end - names))
        bench_fail("name each peer once, as the table's heading does on this device");
    if (contenders.size() > 2) columns.push_back("best");
}

} // namespace

int main(int argc, char **argv)
{
    int first_peer = bench_start(
        argc, argv, "Times sorts of keys, and stable ones of pairs, beside all or the named peers.",
        "[PEER]...");
    on_native_cpu = strcmp(mc_device_adapter(bench_device()), "native_cpu") == 0;
    if (!on_native_cpu && strcmp(mc_device_adapter(bench_device()), "opencl") != 0)
        bench_fail(
            "the peers run on the CPU and on OpenCL: set MC_ADAPTERS to native_cpu or opencl");
    if (on_native_cpu) printf("vqsort uses %s\n", vqsort_target());
    choose_peers(argv + first_peer, argv + argc);
    BENCH_OK(mc_queue_create(bench_device(), &queue));
    run_size("1e3", 1000);
    run_size("1e5", 100000);
    if (!bench_quick) {
        run_size("1e7", 10000000);
        run_size("1e8", 100000000);
    }
    BENCH_OK(mc_queue_destroy(queue));
}

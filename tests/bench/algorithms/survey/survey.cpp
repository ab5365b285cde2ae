/* Runs the rows of the survey, and ranks their gaps. */
#include "survey.hpp"

#include <cmath>
#include <cstdio>
#include <string>
#include <thread>

namespace
{

constexpr char untouched = 0x5a;
constexpr size_t items_worth_sharing = 100000, ranked_gaps = 20;
constexpr double least_timing = 200e-6, longest_repeated = 20e-3; /* seconds */

/* Microseconds per call. One that is long varies little, so it is timed just once. */
struct stopwatch {
    std::function<void()> call;
    double seconds = 0;

    double sample()
    {
        if (seconds > longest_repeated) return seconds * 1e6;
        size_t repeats = seconds > 0 ? 1 + static_cast<size_t>(least_timing / seconds) : 1;
        double start = bench_seconds();
        for (size_t i = 0; i < repeats; i++)
            call();
        seconds = (bench_seconds() - start) / static_cast<double>(repeats);
        return seconds * 1e6;
    }
};

/* A first call builds the program, and fills the pool. */
stopwatch on_device(mc_queue *queue, const std::function<mc_status()> &enqueue)
{
    stopwatch watch = {[=] {
        BENCH_OK(enqueue());
        BENCH_OK(mc_queue_wait(queue));
    }};
    watch.call();
    return watch;
}

} // namespace

array<char> trial::add(size_t size, bool is_output)
{
    array<char> bytes = {static_cast<char *>(bench_array(size, 1)), nullptr};
    memset(bytes.host, untouched, size);
    BENCH_OK(mc_alloc(queue, size, reinterpret_cast<void **>(&bytes.device)));
    buffers.push_back({bytes, size, is_output});
    return bytes;
}

trial::~trial()
{
    for (const buffer &each : buffers) {
        free(each.bytes.host);
        BENCH_OK(mc_free(queue, each.bytes.device));
    }
}

std::pair<array<uint64_t>, size_t> trial::segments(size_t longest)
{
    std::vector<uint64_t> ends = {0};
    while (ends.back() < n)
        ends.push_back(std::min(n, ends.back() + bench_random(&seed) % (longest + 1)));
    return {input<uint64_t>(ends.size(), [&](uint64_t, size_t i) { return ends[i]; }),
            ends.size() - 1};
}

/* Copies as many bytes as the serial solution has written, and reads the rest of the inputs. */
std::function<mc_status()> trial::memory_traffic()
{
    size_t read = 0, written = 0;
    for (const buffer &each : buffers) {
        size_t size = each.size;
        while (each.is_output && size && each.bytes.host[size - 1] == untouched)
            size--;
        (each.is_output ? written : read) += size;
    }
    written = written < 4096 ? 0 : written & ~size_t{63};
    char *from = add(std::max(read, written), false).device, *to = add(written + 4, false).device;
    BENCH_OK(mc_fill(queue, from, &untouched, 1, std::max(read, written)));
    return [=] {
        BENCH_OK(mc_copy(queue, to, from, written));
        if (read < written + 64) return MC_OK;
        return mc_reduce(queue, mc_sum(MC_U32), from + written, (read - written) / 4, to);
    };
}

void trial::race(const std::function<mc_status()> &ours, const std::function<void()> &serial)
{
    for (const buffer &each : buffers)
        BENCH_OK(mc_copy(queue, each.bytes.device, each.bytes.host, each.size));
    stopwatch watches[3] = {on_device(queue, ours), {serial}, {}};
    watches[1].sample();
    for (const buffer &each : buffers) {
        if (!each.is_output) continue;
        std::vector<char> result(each.size);
        BENCH_OK(mc_copy(queue, result.data(), each.bytes.device, each.size));
        if (memcmp(result.data(), each.bytes.host, each.size) != 0)
            bench_fail("the next row, of type %d, has a wrong result", type);
    }
    watches[2] = on_device(queue, memory_traffic());
    watches[0].call(); /* those arrays may have taken its scratch from the pool */
    /* Each contender finds its own arrays in the cache, and its own threads awake. */
    auto sample = [](void *data, size_t contender, size_t) {
        stopwatch &watch = static_cast<stopwatch *>(data)[contender];
        watch.sample();
        return watch.sample();
    };
    if (!bench_quick) bench_compare(BENCH_COUNT(watches), sample, watches, costs);
}

namespace
{

using gap = std::pair<double, std::string>;

/* The ideal is the serial library spread perfectly over the cores, as far as memory allows. */
double ideal_of(const trial &done)
{
    double cores = done.n < items_worth_sharing ? 1 : std::thread::hardware_concurrency();
    return std::max(done.costs[1] / cores, done.costs[2]);
}

void run_size(mc_queue *queue, const char *size_name, size_t n, std::vector<gap> &gaps)
{
    static const char *const types[] = {"i8",  "u8",  "i16", "u16",  "i32", "u32",
                                        "i64", "u64", "f16", "bf16", "f32", "f64"};
    static const char *const columns[] = {"ours", "serial", "memory", "ideal"};
    bench_table table = {"Microseconds per call", columns, BENCH_COUNT(columns), 0, {}, {}};
    for (const std::vector<row> *rows : {&fold_rows, &move_rows, &order_rows}) {
        for (const row &task : *rows) {
            for (int type = MC_I8; type <= MC_F64; type++) {
                std::string label = std::string(task.name) + ' ' + types[type] + ' ' + size_name;
                if (!task.by_type[type] || !bench_selected(label.c_str())) continue;
                trial t(queue, static_cast<mc_type>(type), n);
                task.by_type[type](t);
                double costs[] = {t.costs[0], t.costs[1], t.costs[2], ideal_of(t)};
                bench_table_row(&table, label.c_str(), costs);
                if (!bench_quick) gaps.emplace_back(costs[3] / costs[0], label);
            }
        }
    }
    bench_table_end(&table);
}

} // namespace

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Times every algorithm on every type, and ranks the gaps.", nullptr);
    mc_queue *queue;
    BENCH_OK(mc_queue_create(bench_device(), &queue));
    std::vector<gap> gaps;
    run_size(queue, "1e3", 1009, gaps);
    if (!bench_quick) {
        run_size(queue, "1e6", 1234577, gaps);
        run_size(queue, "1e7", 12345701, gaps);
        printf("\nFurthest from the ideal\n");
    }
    std::sort(gaps.begin(), gaps.end());
    gaps.resize(std::min(gaps.size(), ranked_gaps));
    for (const gap &worst : gaps)
        printf("%-36s %10.2fx\n", worst.second.c_str(), worst.first);
    BENCH_OK(mc_queue_destroy(queue));
}

/* The survey's selections, partitions, transforms and copies. */
#include "survey.hpp"

namespace
{

/* About half of the small items pass the first, and half of the rest the second. */
mc_predicate first_of(const trial &t)
{
    return mc_custom_predicate(mc_scalar(t.type), "return x >= 0 && x <= 8;", nullptr);
}

mc_predicate second_of(const trial &t)
{
    return mc_custom_predicate(mc_scalar(t.type), "return (int8_t)x < -4;", nullptr);
}

template <typename T> bool is_first(value_of<T> x)
{
    return x >= 0 && x <= 8;
}

/* With one part it selects. */
template <typename T, unsigned parts, bool flagged, bool in_place> void split(trial &t)
{
    auto in = t.input<T>(t.n, small<T>), out = t.output<T>(t.n);
    auto flags =
        t.input<uint8_t>(flagged ? t.n : 0, [](uint64_t bits, size_t) { return bits >> 63; });
    auto counts = t.output<uint64_t>(2);
    auto ours = [&] {
        if (in_place) BENCH_OK(mc_copy(t.queue, out.device, in.device, t.n * sizeof(T)));
        const T *from = in_place ? out.device : in.device;
        if (parts == 3)
            return mc_partition_three_way(t.queue, first_of(t), second_of(t), from, t.n, out.device,
                                          counts.device);
        if (flagged)
            return (parts == 1 ? mc_select_flagged : mc_partition_flagged)(
                t.queue, sizeof(T), from, flags.device, t.n, out.device, counts.device);
        return (parts == 1 ? mc_select_if : mc_partition_if)(t.queue, first_of(t), from, t.n,
                                                             out.device, counts.device);
    };
    std::vector<T> others(parts > 1 ? t.n : 0);
    t.race(ours, [&, in, flags, n = t.n] {
        auto first = [=](const T &x) {
            return flagged ? flags.host[&x - in.host] : is_first<T>(x);
        };
        auto second = [](value_of<T> x) { return static_cast<int8_t>(x) < -4; };
        if (in_place) std::copy_n(in.host, n, out.host);
        if (parts == 1) {
            *counts.host = std::copy_if(in.host, in.host + n, out.host, first) - out.host;
            return;
        }
        T *rest = others.data();
        auto [next, end] = std::partition_copy(in.host, in.host + n, out.host, rest, first);
        counts.host[0] = next - out.host;
        if (parts == 3) {
            std::tie(next, end) = std::partition_copy(rest, end, next, rest, second);
            counts.host[1] = next - out.host - counts.host[0];
        }
        std::copy(rest, end, next);
    });
}

template <typename T, bool custom> void unique(trial &t)
{
    auto in = runs<T>(t), out = t.output<T>(t.n);
    auto count = t.output<uint64_t>(1);
    mc_equality equal = mc_custom_equal(mc_scalar(t.type), custom ? "return a == b;" : nullptr);
    t.race([&] { return mc_unique(t.queue, equal, in.device, t.n, out.device, count.device); },
           [&] { *count.host = std::unique_copy(in.host, in.host + t.n, out.host) - out.host; });
}

/* For each run, its length or its first value. */
template <typename T, bool lengths> void describe_runs(trial &t)
{
    auto in = runs<T>(t), out = t.output<T>(t.n);
    auto values = t.input<uint64_t>(lengths ? 0 : t.n, uniform<uint64_t>);
    auto beside = t.output<uint64_t>(t.n), count = t.output<uint64_t>(1);
    t.race(
        [&] {
            if (lengths)
                return mc_run_length_encode(t.queue, mc_equal(t.type), in.device, t.n, out.device,
                                            beside.device, count.device);
            return mc_unique_by_key(t.queue, mc_equal(t.type), in.device, values.device, 8, t.n,
                                    out.device, beside.device, count.device);
        },
        [=, n = t.n] {
            size_t run = 0;
            for (size_t first = 0, i = 0; first < n; first = i, run++) {
                T key = out.host[run] = in.host[first];
                while (++i < n && in.host[i] == key)
                    continue;
                beside.host[run] = lengths ? i - first : values.host[first];
            }
            *count.host = run;
        });
}

template <typename T> void transform(trial &t)
{
    auto in = t.input<T>(t.n, small<T>), out = t.output<T>(t.n);
    mc_map map = mc_custom_map(mc_scalar(t.type), mc_scalar(t.type), "return 3 * x + 1;", nullptr);
    auto apply = [](value_of<T> x) { return static_cast<T>(3 * x + 1); };
    t.race([&] { return mc_transform(t.queue, map, in.device, t.n, out.device); },
           [&] { std::transform(in.host, in.host + t.n, out.host, apply); });
}

template <typename T, bool in_place> void difference(trial &t)
{
    auto in = t.input<T>(t.n, small<T>), out = t.output<T>(t.n);
    auto minus = [](value_of<T> a, value_of<T> b) { return static_cast<T>(a - b); };
    t.race(
        [&] {
            if (in_place) BENCH_OK(mc_copy(t.queue, out.device, in.device, t.n * sizeof(T)));
            return mc_adjacent_difference(t.queue, t.type, in_place ? out.device : in.device, t.n,
                                          out.device);
        },
        [&] {
            if (in_place) std::copy_n(in.host, t.n, out.host);
            const T *from = in_place ? out.host : in.host;
            std::adjacent_difference(from, from + t.n, out.host, minus);
        });
}

/* The segments change their order. */
template <typename T, size_t longest> void copy_batch(trial &t)
{
    auto in = t.input<T>(t.n, uniform<T>), out = t.output<T>(t.n);
    array<uint64_t> offsets;
    size_t count;
    std::tie(offsets, count) = t.segments(longest);
    auto order = [&](T *to, const T *from, size_t i) {
        size_t first = offsets.host[i], end = offsets.host[i + 1];
        return mc_batched_copy{to + t.n - end, from + first, (end - first) * sizeof(T)};
    };
    auto list = t.input<mc_batched_copy>(
        count, [&](uint64_t, size_t i) { return order(out.device, in.device, i); });
    std::vector<mc_batched_copy> copies;
    for (size_t i = 0; i < count; i++)
        copies.push_back(order(out.host, in.host, i));
    t.race([&] { return mc_copy_batch(t.queue, list.device, count); },
           [&] {
               for (const mc_batched_copy &copy : copies)
                   memcpy(copy.to, copy.from, copy.size);
           });
}

} // namespace

const std::vector<row> move_rows = {
    {"select flagged", EVERY_SIZE(split, 1, true, false)},
    {"select if", EVERY_TYPE(split, 1, false, false)},
    {"select if, in place", EVERY_SIZE(split, 1, false, true)},
    {"partition flagged", EVERY_SIZE(split, 2, true, false)},
    {"partition if", EVERY_TYPE(split, 2, false, false)},
    {"partition in three", EVERY_TYPE(split, 3, false, false)},
    {"unique", EVERY_TYPE(unique, false)},
    {"unique, custom", EVERY_TYPE(unique, true)},
    {"unique by key", EVERY_TYPE(describe_runs, false)},
    {"run lengths", EVERY_TYPE(describe_runs, true)},
    {"transform", EVERY_TYPE(transform)},
    {"difference", EVERY_TYPE(difference, false)},
    {"difference, in place", EVERY_SIZE(difference, true)},
    {"copies to 40", EVERY_SIZE(copy_batch, 40)},
    {"copies to 4000", EVERY_SIZE(copy_batch, 4000)},
};

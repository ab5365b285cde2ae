/* The survey's reductions, scans and histograms. */
#include <cmath>

#include "survey.hpp"

namespace
{

template <typename T> constexpr value_of<T> highest()
{
    using limits = std::numeric_limits<value_of<T>>;
    return is_float<T> ? limits::infinity() : limits::max();
}

/* Each kind of operator, with its identity and the items that suit it. */
template <typename T> struct sum {
    using value = value_of<T>;
    using result = T;
    static constexpr value identity = 0;
    static constexpr auto draw = small<T>;
    static mc_op op(mc_type type)
    {
        return mc_sum(type);
    }
    static value combine(value a, value b)
    {
        return static_cast<value>(a + b);
    }
};

template <typename T> struct wide_sum : sum<std::conditional_t<is_float<T>, double, uint64_t>> {
    static constexpr auto draw = small<T>;
    static mc_op op(mc_type type)
    {
        return mc_widen(mc_sum(type), is_float<T> ? MC_F64 : MC_U64);
    }
};

template <typename T> struct custom_sum : sum<T> {
    static mc_op op(mc_type type)
    {
        static const T zero{};
        return mc_custom_op(mc_scalar(type), "return a + b;", &zero);
    }
};

template <typename T> struct least {
    using value = value_of<T>;
    using result = T;
    static constexpr value identity = highest<T>();
    static constexpr auto draw = uniform<T>;
    static mc_op op(mc_type type)
    {
        return mc_min(type);
    }
    static value combine(value a, value b)
    {
        return b < a ? b : a;
    }
};

/* The faster of the library's two: a compiler vectorises the plain loop only for integers. */
template <typename Op, int factor = 1, typename T>
typename Op::result fold(const T *items, const T *end)
{
    using value = typename Op::value;
    auto map = [](value_of<T> x) { return static_cast<value>(factor * x); };
    auto combine = [](value a, value b) { return Op::combine(a, b); };
    auto add = [=](value total, T x) { return combine(total, map(x)); };
    return static_cast<typename Op::result>(
        is_float<T> ? std::transform_reduce(items, end, Op::identity, combine, map)
                    : std::accumulate(items, end, Op::identity, add));
}

template <typename T, template <typename> class Kind> void reduce(trial &t)
{
    using Op = Kind<T>;
    auto in = t.input<T>(t.n, Op::draw);
    auto out = t.output<typename Op::result>(1);
    t.race([&] { return mc_reduce(t.queue, Op::op(t.type), in.device, t.n, out.device); },
           [&] { *out.host = fold<Op>(in.host, in.host + t.n); });
}

template <typename T> void argmax(trial &t)
{
    auto in = t.input<T>(t.n, uniform<T>);
    auto index = t.output<uint64_t>(1);
    t.race([&] { return mc_argmax(t.queue, t.type, in.device, t.n, nullptr, index.device); },
           [&] { *index.host = std::max_element(in.host, in.host + t.n) - in.host; });
}

template <typename T> void transform_reduce(trial &t)
{
    auto in = t.input<T>(t.n, small<T>);
    auto out = t.output<T>(1);
    mc_map map = mc_custom_map(mc_scalar(t.type), mc_scalar(t.type), "return 3 * x;", nullptr);
    t.race(
        [&] {
            return mc_transform_reduce(t.queue, map, mc_sum(t.type), in.device, t.n, out.device);
        },
        [&] { *out.host = fold<sum<T>, 3>(in.host, in.host + t.n); });
}

template <typename T, template <typename> class Kind, size_t longest> void segmented(trial &t)
{
    auto in = t.input<T>(t.n, Kind<T>::draw);
    array<uint64_t> offsets;
    size_t segments;
    std::tie(offsets, segments) = t.segments(longest);
    auto out = t.output<T>(segments);
    t.race(
        [&] {
            return mc_segmented_reduce(t.queue, Kind<T>::op(t.type), in.device, t.n, offsets.device,
                                       segments, out.device);
        },
        [=] {
            for (size_t i = 0; i < segments; i++)
                out.host[i] =
                    fold<Kind<T>>(in.host + offsets.host[i], in.host + offsets.host[i + 1]);
        });
}

template <typename T, template <typename> class Kind> void reduce_by_key(trial &t)
{
    auto keys = runs<T>(t), in = t.input<T>(t.n, Kind<T>::draw);
    auto out_keys = t.output<T>(t.n), out = t.output<T>(t.n);
    auto count = t.output<uint64_t>(1);
    t.race(
        [&] {
            return mc_reduce_by_key(t.queue, mc_equal(t.type), Kind<T>::op(t.type), keys.device,
                                    in.device, t.n, out_keys.device, out.device, count.device);
        },
        [=, n = t.n] {
            size_t run = 0;
            for (size_t i = 0; i < n; run++) {
                T key = out_keys.host[run] = keys.host[i];
                value_of<T> total = in.host[i];
                while (++i < n && keys.host[i] == key)
                    total = Kind<T>::combine(total, in.host[i]);
                out.host[run] = static_cast<T>(total);
            }
            *count.host = run;
        });
}

template <typename T, template <typename> class Kind, bool exclusive, bool keyed>
void scan(trial &t)
{
    using Op = Kind<T>;
    auto keys = keyed ? runs<uint32_t>(t) : array<uint32_t>{};
    auto in = t.input<T>(t.n, Op::draw);
    auto out = t.output<typename Op::result>(t.n);
    const typename Op::result five = static_cast<typename Op::value>(5);
    mc_scan_options options = {exclusive, exclusive ? &five : nullptr, keys.device,
                               mc_equal(MC_U32)};
    t.race(
        [&] { return mc_scan_with(t.queue, Op::op(t.type), &options, in.device, t.n, out.device); },
        [=, n = t.n] {
            const typename Op::value start = exclusive ? 5 : Op::identity;
            typename Op::value total = start;
            for (size_t i = 0; i < n; i++) {
                if (keyed && i && keys.host[i] != keys.host[i - 1]) total = start;
                auto after = Op::combine(total, static_cast<value_of<T>>(in.host[i]));
                out.host[i] = static_cast<typename Op::result>(exclusive ? total : after);
                total = after;
            }
        });
}

/* Samples from 0 up to 127, for bins from 0 up to 120. The edges are those of even bins. */
template <typename T, bool has_edges, size_t channels> void histogram(trial &t)
{
    constexpr size_t bins = 60;
    auto in = t.input<T>(t.n, [](uint64_t bits, size_t) {
        return static_cast<value_of<T>>(static_cast<double>(bits >> 40) * 0x1p-24 * 127);
    });
    auto counts = t.output<uint64_t>(channels * bins);
    T edges[bins + 1];
    for (size_t i = 0; i <= bins; i++)
        edges[i] = static_cast<T>(static_cast<value_of<T>>(2 * i));
    mc_bins all[channels];
    for (size_t i = 0; i < channels; i++)
        all[i] = {bins, edges, edges + bins, has_edges ? edges : nullptr, counts.device + i * bins};
    t.race([&] { return mc_histogram(t.queue, t.type, in.device, t.n / channels, all, channels); },
           [=, n = t.n] {
               std::fill_n(counts.host, channels * bins, 0);
               for (const T *pixel = in.host; pixel + channels <= in.host + n; pixel += channels) {
                   for (size_t i = 0; i < channels; i++) {
                       value_of<T> x = pixel[i];
                       if (!(x >= 0 && x < 120)) continue;
                       counts.host[i * bins +
                                   (has_edges ? std::upper_bound(edges, edges + bins, pixel[i]) -
                                                    edges - 1
                                              : static_cast<int>(x / 2))]++;
                   }
               }
           });
}

} // namespace

const std::vector<row> fold_rows = {
    {"sum", EVERY_TYPE(reduce, sum)},
    {"sum, widened", EVERY_TYPE(reduce, wide_sum)},
    {"sum, custom", EVERY_TYPE(reduce, custom_sum)},
    {"min", EVERY_TYPE(reduce, least)},
    {"argmax", EVERY_TYPE(argmax)},
    {"transform-reduce", EVERY_TYPE(transform_reduce)},
    {"segments to 10", EVERY_TYPE(segmented, sum, 10)},
    {"segments to 500", EVERY_TYPE(segmented, sum, 500)},
    {"segments, custom", EVERY_TYPE(segmented, custom_sum, 10)},
    {"reduce by key", EVERY_TYPE(reduce_by_key, sum)},
    {"reduce by key, custom", EVERY_TYPE(reduce_by_key, custom_sum)},
    {"scan, initial", EVERY_TYPE(scan, sum, true, false)},
    {"scan, widened", EVERY_TYPE(scan, wide_sum, false, false)},
    {"scan, min", EVERY_TYPE(scan, least, false, false)},
    {"scan, custom", EVERY_TYPE(scan, custom_sum, false, false)},
    {"scan by key", EVERY_TYPE(scan, sum, true, true)},
    {"histogram, even", EVERY_TYPE(histogram, false, 1)},
    {"histogram, edges", EVERY_TYPE(histogram, true, 1)},
    {"histogram, 3 channels", EVERY_TYPE(histogram, false, 3)},
};

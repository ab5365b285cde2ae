/* The survey's sorts, merges and top-k. A sort works in place, so both sides first copy its input.
 */
#include "survey.hpp"

namespace
{

enum kind { ascending, descending, custom, bit_range };

template <kind how> mc_order order_of(mc_type type)
{
    if (how == custom) return mc_custom_order(mc_scalar(type), "return a < b;");
    if (how == bit_range) return mc_bit_range(mc_ascending(type), 1, 7);
    return how == descending ? mc_descending(type) : mc_ascending(type);
}

struct by_bits {
    template <typename T> bool operator()(T a, T b) const
    {
        return (a & 0x7e) < (b & 0x7e);
    }
};

template <kind how, typename T> void sort_serially(T *keys, T *end)
{
    if constexpr (how == bit_range) {
        std::stable_sort(keys, end, by_bits());
    } else {
        std::sort(keys, end);
        if (how == descending) std::reverse(keys, end);
    }
}

/* With a `longest` of 0 there are no segments. */
template <typename T, kind how, size_t longest> void sort(trial &t)
{
    auto in = t.input<T>(t.n, uniform<T>), out = t.output<T>(t.n);
    uint64_t whole[] = {0, t.n};
    array<uint64_t> offsets = {whole, nullptr};
    size_t segments = 1;
    if (longest) std::tie(offsets, segments) = t.segments(longest);
    t.race(
        [&] {
            BENCH_OK(mc_copy(t.queue, out.device, in.device, t.n * sizeof(T)));
            if (!longest) return mc_sort(t.queue, order_of<how>(t.type), out.device, t.n);
            return mc_segmented_sort(t.queue, order_of<how>(t.type), out.device, nullptr, 0, t.n,
                                     offsets.device, segments);
        },
        [&] {
            std::copy_n(in.host, t.n, out.host);
            for (size_t i = 0; i < segments; i++)
                sort_serially<how>(out.host + offsets.host[i], out.host + offsets.host[i + 1]);
        });
}

/* The serial side sorts keys with their positions, and then fetches the values. */
template <typename T, kind how, size_t words> void sort_pairs(trial &t)
{
    auto in = t.input<T>(t.n, uniform<T>), keys = t.output<T>(t.n);
    auto given = t.input<uint32_t>(t.n * words, uniform<uint32_t>);
    auto values = t.output<uint32_t>(t.n * words);
    std::vector<std::pair<T, uint32_t>> pairs(t.n);
    t.race(
        [&] {
            BENCH_OK(mc_copy(t.queue, keys.device, in.device, t.n * sizeof(T)));
            BENCH_OK(mc_copy(t.queue, values.device, given.device, t.n * 4 * words));
            return mc_sort_pairs(t.queue, order_of<how>(t.type), keys.device, values.device,
                                 4 * words, t.n);
        },
        [&] {
            for (size_t i = 0; i < t.n; i++)
                pairs[i] = {in.host[i], static_cast<uint32_t>(i)};
            std::sort(pairs.begin(), pairs.end());
            for (size_t i = 0; i < t.n; i++) {
                keys.host[i] = pairs[i].first;
                std::copy_n(given.host + pairs[i].second * words, words, values.host + i * words);
            }
        });
}

template <typename T, kind how> void merge(trial &t)
{
    auto in = t.input<T>(t.n, uniform<T>), out = t.output<T>(t.n);
    size_t cut = t.n / 5 * 2;
    std::sort(in.host, in.host + cut);
    std::sort(in.host + cut, in.host + t.n);
    t.race(
        [&] {
            return mc_merge(t.queue, order_of<how>(t.type), {in.device, nullptr, cut},
                            {in.device + cut, nullptr, t.n - cut}, 0, out.device, nullptr);
        },
        [&] { std::merge(in.host, in.host + cut, in.host + cut, in.host + t.n, out.host); });
}

/* k is one item in `rarity`, and 10 more. */
template <typename T, kind how, size_t rarity> void top_k(trial &t)
{
    size_t k = t.n / rarity + 10;
    auto in = t.input<T>(t.n, uniform<T>), out = t.output<T>(k);
    t.race(
        [&] {
            return mc_top_k(t.queue, order_of<how>(t.type), in.device, nullptr, 0, t.n, k,
                            out.device, nullptr);
        },
        [&] { std::partial_sort_copy(in.host, in.host + t.n, out.host, out.host + k); });
}

} // namespace

const std::vector<row> order_rows = {
    {"sort, descending", EVERY_TYPE(sort, descending, 0)},
    {"sort, bit range", EVERY_SIZE(sort, bit_range, 0)},
    {"sort, custom", EVERY_TYPE(sort, custom, 0)},
    {"sort segments to 10", EVERY_TYPE(sort, ascending, 10)},
    {"sort segments to 500", EVERY_TYPE(sort, ascending, 500)},
    {"pairs", EVERY_TYPE(sort_pairs, ascending, 1)},
    {"pairs, 40-byte values", EVERY_SIZE(sort_pairs, ascending, 10)},
    {"pairs, custom", EVERY_SIZE(sort_pairs, custom, 1)},
    {"merge", EVERY_TYPE(merge, ascending)},
    {"merge, custom", EVERY_SIZE(merge, custom)},
    {"top few", EVERY_TYPE(top_k, ascending, 100000)},
    {"top few, custom", EVERY_SIZE(top_k, custom, 100000)},
    {"top 2%", EVERY_TYPE(top_k, ascending, 50)},
};

/* The survey: every algorithm on every type of element. A row sets up a trial, which has one task
 * solved twice: by mc-runtime on the device, and by the serial standard library on the host. */
#ifndef BENCH_SURVEY_HPP
#define BENCH_SURVEY_HPP

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include "bench.h"

template <typename Item> struct array {
    Item *host, *device;
};

class trial
{
  public:
    trial(mc_queue *on, mc_type of, size_t items) : queue(on), type(of), n(items) {}
    trial(const trial &) = delete;
    ~trial();

    /* `make` turns random bits and a position into an item. */
    template <typename Item, typename Make> array<Item> input(size_t count, Make make)
    {
        auto [host, device] = add(count * sizeof(Item), false);
        Item *items = reinterpret_cast<Item *>(host);
        for (size_t i = 0; i < count; i++)
            items[i] = static_cast<Item>(make(bench_random(&seed), i));
        return {items, reinterpret_cast<Item *>(device)};
    }

    /* Both solutions must leave the same bytes in it. */
    template <typename Item> array<Item> output(size_t count)
    {
        auto [host, device] = add(count * sizeof(Item), true);
        return {reinterpret_cast<Item *>(host), reinterpret_cast<Item *>(device)};
    }

    /* Offsets of segments of up to `longest` items, and how many there are. */
    std::pair<array<uint64_t>, size_t> segments(size_t longest);

    /* Times and checks the two, which may still change the inputs' host side before this. */
    void race(const std::function<mc_status()> &ours, const std::function<void()> &serial);

    mc_queue *const queue;
    const mc_type type;
    const size_t n;
    double costs[3] = {}; /* microseconds: ours, serial, and the memory's limit */

  private:
    struct buffer {
        array<char> bytes;
        size_t size;
        bool is_output;
    };
    array<char> add(size_t size, bool is_output);
    std::function<mc_status()> memory_traffic();

    std::vector<buffer> buffers;
    uint64_t seed = 1;
};

/* Elements */

struct bfloat {
    bfloat() = default;
    bfloat(float value)
    {
        uint32_t word;
        memcpy(&word, &value, sizeof word);
        bits = static_cast<uint16_t>((word + 0x7fff + (word >> 16 & 1)) >> 16);
    }
    operator float() const
    {
        uint32_t word = uint32_t{bits} << 16;
        float value;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    uint16_t bits;
};

template <typename T> inline constexpr bool is_float = !std::is_integral_v<T>;

/* What a body sees. */
template <typename T> using value_of = std::conditional_t<is_float<T> && sizeof(T) == 2, float, T>;

/* Any integer, or a float from -1000 to 1000 that is not -0. */
template <typename T> value_of<T> uniform(uint64_t bits, size_t)
{
    if constexpr (is_float<T>)
        return static_cast<value_of<T>>((static_cast<double>(bits >> 40) + 0.5) * 0x1p-24 * 2000 -
                                        1000);
    return static_cast<value_of<T>>(bits);
}

/* Whole numbers from -8 to 8, whose sums are exact in any order and do not overflow. */
template <typename T> value_of<T> small(uint64_t bits, size_t)
{
    return static_cast<value_of<T>>(static_cast<int>(bits % 17) - 8);
}

/* Keys of which one in eight starts a run. */
template <typename T> array<T> runs(trial &t)
{
    unsigned key = 0;
    return t.input<T>(t.n, [&](uint64_t bits, size_t) {
        return static_cast<value_of<T>>((key += bits >> 61 == 0) % 100);
    });
}

/* Rows */

struct row {
    const char *name;
    void (*by_type[MC_F64 + 1])(trial &); /* NULL for a type that it leaves out */
};

#ifdef __FLT16_MAX__
#define WITH_F16(...) __VA_ARGS__
#else
#define WITH_F16(...) nullptr
#endif

/* The template's first argument is the element; any others are given here. */
#define EVERY_TYPE(solve, ...) \
    { \
        solve<int8_t, ##__VA_ARGS__>, solve<uint8_t, ##__VA_ARGS__>, \
            solve<int16_t, ##__VA_ARGS__>, solve<uint16_t, ##__VA_ARGS__>, \
            solve<int32_t, ##__VA_ARGS__>, solve<uint32_t, ##__VA_ARGS__>, \
            solve<int64_t, ##__VA_ARGS__>, solve<uint64_t, ##__VA_ARGS__>, \
            WITH_F16(solve<_Float16, ##__VA_ARGS__>), solve<bfloat, ##__VA_ARGS__>, \
            solve<float, ##__VA_ARGS__>, solve<double, ##__VA_ARGS__> \
    }

/* For what knows only an item's size. */
#define EVERY_SIZE(solve, ...) \
    { \
        nullptr, solve<uint8_t, ##__VA_ARGS__>, nullptr, solve<uint16_t, ##__VA_ARGS__>, nullptr, \
            solve<uint32_t, ##__VA_ARGS__>, nullptr, solve<uint64_t, ##__VA_ARGS__> \
    }

extern const std::vector<row> fold_rows, move_rows, order_rows;

#endif

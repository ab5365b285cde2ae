// The main of a test program in C++, which defines run(). Criterion is left out for its build time.
#pragma once

#include <cstdio>
#include <cstring>

#include <mc/mc.hpp>

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : throw std::logic_error("expected " #__VA_ARGS__))

void run();

template <class Exception, class Action> bool throws(Action action, const char *text)
{
    try {
        action();
    } catch (const Exception &failure) {
        return std::strstr(failure.what(), text) != nullptr;
    }
    return false;
}

inline std::uint64_t live_blocks(mc_pool *pool)
{
    std::uint64_t count;
    mc::check(mc_pool_get(pool, MC_POOL_LIVE_BLOCKS, &count));
    return count;
}

int main() // NOLINT(misc-definitions-in-headers): each program has one source file
try {
    run();
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}

// The environment and child processes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

constexpr uint64_t KIB = 1024, MIB = KIB * KIB, GIB = KIB * MIB;

// No release has this number, so a kernel cache never takes the doubles' output for NVRTC's.
constexpr uint64_t SIMULATED_VERSION = 13990;

inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

// The number in MC_DOUBLES_<name>.
uint64_t setting(const std::string &name, uint64_t otherwise);

// Starts a program with `descriptor` as its `child_descriptor`. Gives -1 on failure.
pid_t spawn(const std::vector<std::string> &arguments, int descriptor, int child_descriptor);

// Waits for the child's end.
bool succeeded(pid_t child);

// Ends the process when the double itself cannot go on, which no test should take for a result.
void insist(bool condition, const char *action);

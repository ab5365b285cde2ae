// Turns CUDA source into a shared object that the executor can load.
#pragma once

#include <string>
#include <vector>

struct Source {
    std::string name, text;
};

struct Compiled {
    std::string object; // empty on failure
    std::string log;
};

Compiled compile_for_host(const Source &source, const std::string &directives,
                          const std::vector<std::string> &flags);

// Leaves the source and its options in MC_DOUBLES_RECORD, for the real NVRTC to compile later.
void record(const Source &source, const std::vector<std::string> &options);

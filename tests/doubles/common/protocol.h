// The messages between the driver and an executor, the process that runs one context's kernels.
#pragma once

#include "common/driver_api.h"
#include "compiler/prelude/interface.h"
#include "control.h"

constexpr uint32_t MAX_BLOCK_THREADS = 1024;

// map and unmap get no reply. A descriptor goes with map and load.
enum class Command { map, unmap, load, unload, find, launch };

struct Launch {
    uint64_t kernel;
    uint64_t seed;
    mc_doubles_schedule schedule;
    uint3 grid, block;
};

struct Request {
    Command command;
    uint64_t address, size, offset;
    int protection;
    uint64_t module;
    Launch launch;
    // A kernel's name, or its arguments, each starting at a multiple of ARGUMENT_ALIGNMENT.
    alignas(ARGUMENT_ALIGNMENT) char data[4096];
};

struct Reply {
    CUresult result;
    uint64_t handle; // of a module or a kernel
    KernelParameters parameters;
    mc_doubles_counters counters;
    char message[512];
};

// Both give false once the other side has gone.
bool send_request(int socket, const Request &request, int descriptor);
bool receive_request(int socket, Request &request, int &descriptor);

// Devices and their contexts.
#pragma once

#include <deque>
#include <set>

#include "driver/call.h"

constexpr int MAX_DEVICES = 2;

struct Stream;

// A context's record outlives it, so that pointers to it are always safe to follow.
struct CUctx_st {
    int device = 0;
    uint64_t id = 0; // new each time that it comes alive
    bool alive = false;
    CUresult fault = CUDA_SUCCESS; // sticky
    std::set<const CUctx_st *> peers;
    std::shared_ptr<Stream> legacy_stream;
    std::map<uint64_t, std::shared_ptr<Stream>> thread_streams;
    pid_t executor = 0; // starts with the first module
    int executor_socket = -1;
};
using Context = CUctx_st;

inline std::deque<Context> &contexts()
{
    return forever<std::deque<Context>>();
}

Context *current_context();

// Fails for one that is null, destroyed or has faulted.
CUresult check_context(const Context *context);

// Reports the context's first fault and makes it stick.
CUresult fail_context(Context &context, CUresult fault, const std::string &message);

int device_count();
CUresult check_device(CUdevice device);
int architecture(CUdevice device);
uint64_t device_bytes();
int driver_version();

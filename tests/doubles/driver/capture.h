// Stream capture, and the graphs that it makes.
#pragma once

#include "driver/stream.h"

struct UserObject;

// Its actions run in the order in which they were captured.
struct Graph {
    std::vector<Action> actions;
    std::vector<std::shared_ptr<UserObject>> objects;
};

struct ExecutableGraph : Graph {
};

struct Capture {
    uint64_t id, thread;
    CUstreamCaptureMode mode;
    CUgraph graph;
    std::vector<std::shared_ptr<Stream>> streams; // the origin first; none once it has ended
    bool invalid;
};

// Spoils the capture, and gives `error`.
CUresult invalidate(Capture &capture, CUresult error);

CUresult add_to_capture(Stream &stream, Action action);

// Makes the stream wait for a place in a capture.
CUresult join_capture(Stream &stream, const std::shared_ptr<Capture> &capture, const Clock &place);

// Each of these fails, and spoils the captures, if there are any that forbid the action.
CUresult check_unsafe_call();
CUresult check_legacy_use(const Stream &stream);
CUresult check_context_wait(const Context &context);

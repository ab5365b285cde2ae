// Streams, whose work runs only when something waits for it.
#pragma once

#include <vector>

#include "driver/context.h"

struct Capture;
struct Stream;

// The end of a stream's first `operations` operations. Reached, if there is no stream.
struct Point {
    std::shared_ptr<Stream> stream;
    uint64_t operations = 0;
};

// May be empty. Gives CUDA_ERROR_NOT_READY to be called again after a callback has ended.
using Action = std::function<CUresult(Stream &)>;

struct Operation {
    uint64_t serial; // among those of all streams
    std::vector<Point> after;
    Action action;
};

// For each stream of a capture, how many of its captured operations come before a place.
using Clock = std::map<const Stream *, uint64_t>;

struct Stream : std::enable_shared_from_this<Stream> {
    Stream(Context *owner, bool is_blocking) : context(owner), blocking(is_blocking) {}

    Point end()
    {
        return {shared_from_this(), finished + queue.size()};
    }

    bool is_legacy() const
    {
        return this == context->legacy_stream.get();
    }

    Context *context;
    unsigned long long id = 0; // given when first asked for
    bool blocking;             // ordered with the legacy stream
    std::deque<Operation> queue;
    uint64_t finished = 0;
    unsigned fruitless_queries = 0;
    enum { none, running, returned } host_function = none;
    std::shared_ptr<Capture> capture;
    Clock clock;
};

// Also takes the special handles. Fails if the stream's context has faulted.
CUresult find_stream(CUstream handle, std::shared_ptr<Stream> &stream);

#define FIND_STREAM(stream, handle) \
    std::shared_ptr<Stream> stream; \
    TRY(find_stream(handle, stream))

// Those with queued work, destroyed ones too.
inline std::vector<std::shared_ptr<Stream>> &busy_streams()
{
    return forever<std::vector<std::shared_ptr<Stream>>>();
}

// Queues the action, or adds it to the stream's capture.
CUresult submit(Stream &stream, Action action, std::vector<Point> after = {});

bool is_reached(const Point &point);

// Runs what the point needs, as far as it can without waiting for a host function.
bool advance(const Point &point);

// Says no a few times before it advances.
CUresult query(const Point &point);

CUresult wait_for(Lock &lock, const Point &point);

// Those of one context, or all of them.
void wait_for_streams(Lock &lock, const Context *context);

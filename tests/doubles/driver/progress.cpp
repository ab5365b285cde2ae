// When queued work runs, and in what order.
#include <algorithm>

#include "driver/capture.h"
#include "driver/stream.h"

namespace
{
// As on the real driver, a full queue makes the caller wait.
constexpr size_t MAX_QUEUED = 1024;

void add_legacy_order(const Stream &stream, std::vector<Point> &after)
{
    for (const std::shared_ptr<Stream> &other : busy_streams())
        if (other->context == stream.context && other.get() != &stream && other->blocking &&
            (stream.is_legacy() || other->is_legacy()))
            after.push_back(other->end());
}

bool run_first(Stream &stream)
{
    Operation &operation = stream.queue.front();
    if (!std::all_of(operation.after.begin(), operation.after.end(), advance)) return false;
    bool skipped = stream.context->fault && stream.host_function == Stream::none;
    if (!skipped && operation.action && operation.action(stream) == CUDA_ERROR_NOT_READY)
        return false;
    stream.queue.pop_front();
    stream.finished++;
    auto &busy = busy_streams();
    if (stream.queue.empty())
        busy.erase(std::find(busy.begin(), busy.end(), stream.shared_from_this()));
    return true;
}

// Lateness alone leaves the order of submission intact when the host happens to wait in that
// order. So work that other streams got later may go first.
void let_others_overtake(const Stream &stream)
{
    uint64_t serial = stream.queue.front().serial;
    for (const std::shared_ptr<Stream> &other : std::vector(busy_streams()))
        if (!other->queue.empty() && other->queue.front().serial > serial &&
            driver().chance.one_in(2))
            advance(other->end());
}
} // namespace

CUresult submit(Stream &stream, Action action, std::vector<Point> after)
{
    if (stream.capture) return add_to_capture(stream, std::move(action));
    TRY(check_legacy_use(stream));
    if (stream.blocking) add_legacy_order(stream, after);
    static uint64_t serial;
    if (stream.queue.empty()) busy_streams().push_back(stream.shared_from_this());
    stream.queue.push_back({serial++, std::move(after), std::move(action)});
    if (stream.queue.size() > MAX_QUEUED) run_first(stream);
    return CUDA_SUCCESS;
}

bool is_reached(const Point &point)
{
    return !point.stream || point.stream->finished >= point.operations;
}

bool advance(const Point &point)
{
    while (!is_reached(point))
        if (!run_first(*point.stream)) return false;
    return true;
}

CUresult query(const Point &point)
{
    if (!point.stream) return CUDA_SUCCESS;
    Stream &stream = *point.stream;
    if (!is_reached(point)) {
        if (++stream.fruitless_queries <= 2 || driver().chance.one_in(2))
            return CUDA_ERROR_NOT_READY;
        stream.fruitless_queries = 0;
        REQUIRE(advance(point), NOT_READY);
    }
    return stream.context->fault;
}

CUresult wait_for(Lock &lock, const Point &point)
{
    if (!point.stream) return CUDA_SUCCESS;
    if (!is_reached(point)) let_others_overtake(*point.stream);
    while (!advance(point))
        await_callback(lock);
    point.stream->fruitless_queries = 0;
    return point.stream->context->fault;
}

void wait_for_streams(Lock &lock, const Context *context)
{
    std::vector<Point> ends;
    for (const std::shared_ptr<Stream> &stream : busy_streams())
        if (!context || stream->context == context)
            ends.insert(ends.begin() + driver().chance.below(ends.size() + 1), stream->end());
    for (const Point &end : ends)
        wait_for(lock, end);
}

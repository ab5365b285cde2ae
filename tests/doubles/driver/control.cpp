#include <utility>

#include "driver/capture.h"
#include "driver/memory.h"
#include "driver/stream.h"

struct Event;
struct Module;

void mc_doubles_seed(uint64_t seed)
{
    Lock lock;
    driver().seed = seed;
    driver().launch_seeds = Random(seed);
    driver().chance = Random(~seed);
}

void mc_doubles_set_schedule(mc_doubles_schedule schedule)
{
    Lock lock;
    driver().schedule = schedule;
}

mc_doubles_counters mc_doubles_take_counters()
{
    Lock lock;
    return std::exchange(driver().counters, {});
}

mc_doubles_objects mc_doubles_live()
{
    Lock lock;
    mc_doubles_objects live = {};
    for (const Context &context : contexts())
        live.contexts += context.alive;
    live.streams = Handles<Stream>::all().size();
    live.events = Handles<Event>::all().size();
    live.modules = Handles<Module>::all().size();
    live.graphs = Handles<Graph>::all().size() + Handles<ExecutableGraph>::all().size();
    live.reservations = memory().reservations.size();
    live.mappings = memory().mappings.size();
    for (int device = 0; device < MAX_DEVICES; device++)
        live.device_bytes += memory().used_bytes[device];
    for (const std::shared_ptr<Stream> &stream : busy_streams())
        live.queued_operations += stream->queue.size();
    return live;
}

void mc_doubles_drain()
{
    Lock lock;
    if (!lock.held) return;
    wait_for_streams(lock, nullptr);
    while (driver().running_callbacks)
        await_callback(lock);
}

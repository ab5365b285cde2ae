#include "driver/call.h"

#include <pthread.h>

#include <condition_variable>
#include <cstdio>
#include <string_view>
#include <thread>

#include "driver/capture.h"
#include "driver/context.h"

namespace
{
struct Calls {
    std::map<std::string, uint64_t, std::less<>> counts; // under "" for all functions together
    std::string failing_function;
    uint64_t calls_until_failure = 0;
    CUresult failure = CUDA_SUCCESS;
    std::string last_fault;
};

bool forked;
thread_local bool in_callback;

CUresult count(std::string_view function)
{
    Calls &calls = forever<Calls>();
    function = function.substr(0, function.find("_v"));
    for (std::string_view key : {function, std::string_view()}) {
        auto entry = calls.counts.find(key);
        if (entry == calls.counts.end()) entry = calls.counts.emplace(key, 0).first;
        entry->second++;
    }
    bool matches = calls.failing_function.empty() || calls.failing_function == function;
    bool due = matches && calls.calls_until_failure && --calls.calls_until_failure == 0;
    return due ? calls.failure : CUDA_SUCCESS;
}
} // namespace

Lock::Lock() : held(forever<std::mutex>(), std::defer_lock)
{
    if (!forked) held.lock();
}

CUresult admit(const char *function, Needs needs)
{
    REQUIRE(!forked, NOT_INITIALIZED);
    REQUIRE(!in_callback, NOT_PERMITTED);
    TRY(count(function));
    if (needs >= Needs::initialisation) REQUIRE(driver().initialised, NOT_INITIALIZED);
    if (needs >= Needs::context) TRY(check_context(current_context()));
    return needs == Needs::context_and_no_capture ? check_unsafe_call() : CUDA_SUCCESS;
}

void call_back(CUhostFn function, void *data, const std::function<void()> &after)
{
    driver().running_callbacks++;
    std::thread([=] {
        in_callback = true;
        function(data);
        Lock lock;
        if (after) after();
        driver().running_callbacks--;
        forever<std::condition_variable>().notify_all();
    }).detach();
}

void await_callback(Lock &lock)
{
    forever<std::condition_variable>().wait(lock.held);
}

void report(const std::string &message)
{
    std::string &text = forever<Calls>().last_fault;
    text = message + " (MC_DOUBLES_SEED=" + std::to_string(driver().seed) + ")";
    fprintf(stderr, "simulated CUDA: %s\n", text.c_str());
}

uint64_t this_thread()
{
    static uint64_t threads;
    thread_local uint64_t number = ++threads;
    return number;
}

CUresult cuInit(unsigned flags)
{
    ENTER(nothing);
    REQUIRE(flags == 0, INVALID_VALUE);
    TRY(CUresult(setting("INIT_RESULT", CUDA_SUCCESS)));
    REQUIRE(device_count() > 0, NO_DEVICE);
    if (!driver().initialised) pthread_atfork(nullptr, nullptr, [] { forked = true; });
    driver().initialised = true;
    return CUDA_SUCCESS;
}

uint64_t mc_doubles_calls(const char *function)
{
    Lock lock;
    return forever<Calls>().counts[function ? function : ""];
}

void mc_doubles_fail(const char *function, uint64_t nth, int result)
{
    Lock lock;
    Calls &calls = forever<Calls>();
    calls.failing_function = function ? function : "";
    calls.calls_until_failure = nth;
    calls.failure = CUresult(result);
}

const char *mc_doubles_last_fault()
{
    Lock lock;
    return forever<Calls>().last_fault.c_str();
}

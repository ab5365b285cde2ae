// What every call of the driver starts with. One lock guards all of the driver's state.
#pragma once

#include "common/driver_api.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/random.h"
#include "common/system.h"
#include "control.h"

#define TRY(attempt) \
    do { \
        if (CUresult failure = (attempt)) return failure; \
    } while (0)

#define REQUIRE(condition, error) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##error)

// Each includes those before it. The last is for the calls that a capture makes unsafe.
enum class Needs { nothing, initialisation, context, context_and_no_capture };

#define ENTER(needs) \
    Lock lock; \
    TRY(admit(__func__, Needs::needs))

// Holds nothing in a forked child, where the lock's owner may be gone.
struct Lock {
    Lock();
    std::unique_lock<std::mutex> held;
};

CUresult admit(const char *function, Needs needs);

// Runs a caller's function on a thread that may not enter the driver, then `after` under the lock.
void call_back(CUhostFn function, void *data, const std::function<void()> &after);

// Lets other threads in until a callback has ended.
void await_callback(Lock &lock);

// Prints the message with the seed, and keeps it for mc_doubles_last_fault.
void report(const std::string &message);

// Never destroyed, since calls may come during exit.
template <class T> T &forever()
{
    static T *object = new T();
    return *object;
}

struct Driver {
    bool initialised = false;
    uint64_t seed = setting("SEED", 1);
    Random launch_seeds{seed}, chance{~seed};
    mc_doubles_schedule schedule = mc_doubles_schedule(setting("CONVERGED", 0));
    mc_doubles_counters counters = {};
    unsigned running_callbacks = 0;
    uintptr_t last_handle = 0x1000;
};

inline Driver &driver()
{
    return forever<Driver>();
}

// A number for the calling thread that no other ever gets.
uint64_t this_thread();

// The live objects of one type. Handles are never reused, so a stale one is always noticed.
template <class Object> struct Handles {
    using Table = std::map<uintptr_t, std::shared_ptr<Object>>;

    static Table &all()
    {
        return forever<Table>();
    }

    template <class Handle> static CUresult add(Handle *handle, std::shared_ptr<Object> object)
    {
        REQUIRE(handle, INVALID_VALUE);
        all()[driver().last_handle += 16] = std::move(object);
        *handle = Handle(driver().last_handle);
        return CUDA_SUCCESS;
    }

    template <class Handle> static CUresult find(Handle handle, std::shared_ptr<Object> &object)
    {
        auto entry = all().find(uintptr_t(handle));
        REQUIRE(entry != all().end(), INVALID_HANDLE);
        object = entry->second;
        return CUDA_SUCCESS;
    }

    template <class Handle> static CUresult remove(Handle handle)
    {
        return all().erase(uintptr_t(handle)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
    }
};

// Declares `object` as what the handle names, or fails the call.
#define FIND(Object, object, handle) \
    std::shared_ptr<Object> object; \
    TRY(Handles<Object>::find(handle, object))

template <class T, class Value> CUresult answer(T *result, Value value)
{
    REQUIRE(result, INVALID_VALUE);
    *result = T(value);
    return CUDA_SUCCESS;
}

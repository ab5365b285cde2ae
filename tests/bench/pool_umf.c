#include "pool_umf.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <umf/pools/pool_disjoint.h>
#include <umf/providers/provider_os_memory.h>

#define UMF_OK(call) BENCH_CHECK((call) == UMF_RESULT_SUCCESS)

/* One is open for each setting at most. */
typedef struct {
    umf_memory_provider_handle_t provider;
    umf_memory_pool_handle_t pool;
    _Atomic uint64_t reserved, calls; /* these order nothing */
    _Atomic uint64_t peak;            /* exact on one thread, the only case where it is read */
} umf_state;

static umf_state states[2];

/* The provider is UMF's own, with two of its calls counted. They get no argument of ours, so each
 * setting has its own pair. */
static umf_result_t count_alloc(umf_state *self, void *provider, size_t size, size_t alignment,
                                void **ptr)
{
    umf_result_t result = umfOsMemoryProviderOps()->alloc(provider, size, alignment, ptr);
    if (result != UMF_RESULT_SUCCESS) return result;
    uint64_t reserved = atomic_fetch_add(&self->reserved, size) + size;
    if (reserved > self->peak) self->peak = reserved;
    self->calls++;
    return result;
}

static umf_result_t count_free(umf_state *self, void *provider, void *ptr, size_t size)
{
    self->reserved -= size;
    self->calls++;
    return umfOsMemoryProviderOps()->free(provider, ptr, size);
}

#define DEFINE_COUNTERS(setting) \
    static umf_result_t alloc_##setting(void *provider, size_t size, size_t alignment, void **ptr) \
    { \
        return count_alloc(&states[setting], provider, size, alignment, ptr); \
    } \
    static umf_result_t free_##setting(void *provider, void *ptr, size_t size) \
    { \
        return count_free(&states[setting], provider, ptr, size); \
    }
DEFINE_COUNTERS(0)
DEFINE_COUNTERS(1)

static void create_provider(umf_state *self, bool tuned)
{
    umf_memory_provider_ops_t calls = *umfOsMemoryProviderOps();
    calls.alloc = tuned ? alloc_1 : alloc_0;
    calls.free = tuned ? free_1 : free_0;
    umf_os_memory_provider_params_handle_t parameters;
    UMF_OK(umfOsMemoryProviderParamsCreate(&parameters));
    UMF_OK(umfMemoryProviderCreate(&calls, parameters, &self->provider));
    UMF_OK(umfOsMemoryProviderParamsDestroy(parameters));
}

static void *open_umf(const bench_contender *contender)
{
    bool tuned = contender->setting;
    umf_state *self = &states[tuned];
    self->peak = self->calls = 0;
    create_provider(self, tuned);
    umf_disjoint_pool_params_handle_t parameters;
    UMF_OK(umfDisjointPoolParamsCreate(&parameters));
    if (tuned) {
        UMF_OK(umfDisjointPoolParamsSetMaxPoolableSize(parameters, (size_t)128 << 20));
        UMF_OK(umfDisjointPoolParamsSetCapacity(parameters, 64));
        UMF_OK(umfDisjointPoolParamsSetMinBucketSize(parameters, 64));
    }
    UMF_OK(umfPoolCreate(umfDisjointPoolOps(), self->provider, parameters, 0, &self->pool));
    UMF_OK(umfDisjointPoolParamsDestroy(parameters));
    return self;
}

static void close_umf(void *state)
{
    umf_state *self = state;
    UMF_OK(umfPoolDestroy(self->pool));
    UMF_OK(umfMemoryProviderDestroy(self->provider));
    BENCH_CHECK(self->reserved == 0);
}

static void *allocate(void *pool, size_t size)
{
    return umfPoolMalloc(pool, size);
}

static void release(void *pool, void *block)
{
    UMF_OK(umfPoolFree(pool, block));
}

static bool replay_umf(void *state, const bench_step *steps, size_t count, void **slots)
{
    return bench_replay(((umf_state *)state)->pool, steps, count, slots, allocate, release);
}

static bench_usage usage_of_umf(void *state)
{
    umf_state *self = state;
    return (bench_usage){self->peak, self->calls};
}

bench_contender bench_umf_pool(bool tuned)
{
    return (bench_contender){.name = tuned ? "UMF tuned" : "UMF default",
                             .setting = tuned,
                             .open = open_umf,
                             .close = close_umf,
                             .replay = replay_umf,
                             .usage = usage_of_umf};
}

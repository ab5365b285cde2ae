/* Discovery has three steps: plan (read the environment and list files), settle each adapter, and
 * choose the devices. A step that is done is kept, so no adapter that has started starts again. */
#include "discovery.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "error.h"
#include "layers/handles.h"
#include "layers/layers.h"

/* Checks errors so that a driver that calls back into the loader fails, and does not hang. */
#define UNLOCKED PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP
static pthread_mutex_t lock = UNLOCKED;

/* Under the lock. The two flags release what their step wrote to `found`, for threads that skip
 * the lock and for forked children. */
static inventory found;
static atomic_bool planned, complete;
static atomic_bool loading; /* foreign code is running: dlopen, or an adapter's start */
static bool forked_while_loading;

/* Each side counts itself in and then reads the other's count, so one always sees the other. */
static atomic_uint forks, native_loads;

/* Bounded, because the other side may need a lock that this thread holds: malloc's in another fork
 * handler, say, or before glibc 2.36 that of pthread_atfork. */
static bool wait_for_none(const atomic_uint *count)
{
    enum { PATIENCE_MILLISECONDS = 500 };
    for (int waited = 0; *count && waited < PATIENCE_MILLISECONDS; waited++)
        usleep(1000);
    return !*count;
}

/* A fork waits for the native CPU to load, since that must work in the child. It waits for no
 * driver: those take long, and their own fork handlers may by then hold locks that they need. */
static void begin_fork(void)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    forks++;
    wait_for_none(&native_loads);
    pthread_setcancelstate(cancel_state, NULL);
}

static void end_fork(void)
{
    forks--;
}

/* The child keeps the adapters that had started. If one was loading it opens no other, since the
 * dynamic linker or a driver may have been caught half way. */
static void reset_in_child(void)
{
    lock = (pthread_mutex_t)UNLOCKED;
    forks = native_loads = 0;
    if (loading) forked_while_loading = true;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(begin_fork, end_fork, reset_in_child);
}

static void discard(inventory *draft)
{
    for (adapter *next; draft->adapters; draft->adapters = next) {
        next = draft->adapters->next;
        free(draft->adapters);
    }
    free(draft->selection.rules);
    free(draft->selection.text);
}

static mc_status plan(void)
{
    unsigned layers;
    TRY(layers_parse(secure_getenv("MC_LAYERS"), &layers));
    inventory draft = {0};
    mc_status status = selection_read(&draft.selection, &draft.adapters);
    if (status == MC_OK) status = layers_start(layers);
    if (status != MC_OK) {
        discard(&draft);
        return status;
    }
    found = draft;
    atomic_store_explicit(&planned, true, memory_order_release);
    return MC_OK;
}

/* A broken file hides nothing, so a later one of its name still gets its turn. */
static const adapter *hider_of(const adapter *candidate)
{
    if (candidate->named_by_path) return NULL;
    for (const adapter *earlier = found.adapters; earlier != candidate; earlier = earlier->next)
        if (earlier->state == MC_ADAPTER_LOADED && same_name(earlier->name, candidate->name))
            return earlier;
    return NULL;
}

static mc_status load(adapter *candidate)
{
    loading = true;
    mc_status status = adapter_load(candidate, found.adapters);
    loading = false;
    return status;
}

/* A fork that is under way misses the handlers that the adapter registers, so it must also have
 * ended before the adapter is used. */
static mc_status load_between_forks(adapter *candidate)
{
    native_loads++;
    for (bool ended = true; forks && ended; native_loads++) {
        native_loads--;
        ended = wait_for_none(&forks);
    }
    mc_status status = load(candidate);
    native_loads--;
    wait_for_none(&forks);
    return status;
}

static mc_status settle(adapter *candidate)
{
    const adapter *hider = hider_of(candidate);
    mc_status status = MC_OK;
    if (!selection_opens(&found.selection, candidate)) {
        adapter_dismiss(candidate, MC_ADAPTER_DESELECTED, "MC_ADAPTERS leaves it out");
    } else if (hider) {
        set_cause("it is hidden by %s", hider->path);
        adapter_dismiss(candidate, MC_ADAPTER_DESELECTED, last_cause());
    } else if (forked_while_loading) {
        adapter_dismiss(candidate, MC_ADAPTER_REFUSED,
                        "this process was forked while another thread was loading adapters");
    } else {
        status = same_name(candidate->name, "native_cpu") ? load_between_forks(candidate)
                                                          : load(candidate);
    }
    return status;
}

static mc_status run(void)
{
    if (complete) return MC_OK;
    if (!planned) TRY(plan());

    size_t total = 0;
    for (adapter *each = found.adapters; each; each = each->next) {
        if (!each->settled) TRY(settle(each));
        for (size_t i = 0; layers_on && i < each->device_count; i++)
            TRY(handle_add_device(each->devices[i].handle));
        total += each->device_count;
    }

    found.devices = calloc(total + 1, sizeof(mc_device *));
    if (!found.devices) return fail_host_memory();
    found.device_count = selection_choose(&found.selection, found.adapters, found.devices);
    atomic_store_explicit(&complete, true, memory_order_release);
    return MC_OK;
}

mc_status discover(const inventory **result)
{
    *result = &found;
    if (atomic_load_explicit(&complete, memory_order_acquire)) return MC_OK;

    if (pthread_mutex_lock(&lock) != 0)
        return fail(MC_ERROR_NO_DEVICE, "it was called by an adapter that is being loaded");
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    mc_status status = run();
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    return status;
}

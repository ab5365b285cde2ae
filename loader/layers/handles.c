#include "handles.h"

#include <stdlib.h>

#include "error.h"
#include "layers.h"

/* A token is first_token() + KINDS * serial + kind. */
enum { KINDS = 16 };

static tree_node *handles;
static uintptr_t serials;

/* No processor maps addresses this high. Two copies of the loader in one process start far apart.
 */
static uintptr_t first_token(void)
{
    return ((uintptr_t)1 << 62 | scramble((uintptr_t)&handles) >> 3) & -(uintptr_t)KINDS;
}

const char *handle_noun(handle_kind kind)
{
    static const char nouns[KINDS][sizeof "snapshot"] = {
        [DEVICE] = "device", [QUEUE] = "queue",       [EVENT] = "event",     [POOL] = "pool",
        [HEAP] = "heap",     [SNAPSHOT] = "snapshot", [PROGRAM] = "program", [KERNEL] = "kernel"};
    return nouns[kind];
}

static mc_status refuse(const void *held, handle_kind held_kind, handle_kind kind, const char *name)
{
    const char *noun = handle_noun(kind);
    if (!*handle_noun(held_kind))
        set_cause("%s=%p is foreign: it is no %s that this library made", name, held, noun);
    else if (held_kind != kind)
        set_cause("%s=%p is no %s: its type is %s", name, held, noun, handle_noun(held_kind));
    else
        set_cause("%s=%p is stale: the %s was destroyed%s", name, held,
                  kind == KERNEL ? "kernel's program" : noun, kind == QUEUE ? ", or left" : "");
    return MC_ERROR_INVALID_ARGUMENT;
}

mc_status handle_find(const void *held, handle_kind kind, const char *name, handle_record **found)
{
    uintptr_t key = (uintptr_t)held;
    layers_lock();
    handle_record *record = tree_find(handles, key);
    handle_kind held_kind = record ? record->kind : NO_HANDLE;
    if (key - first_token() < KINDS * serials) held_kind = key % KINDS;
    layers_unlock();
    if (!record || held_kind != kind) return refuse(held, held_kind, kind, name);
    *found = record;
    return MC_OK;
}

static handle_record *find_kernel(const handle_record *program, const void *object)
{
    handle_record *kernel = program->next_kernel;
    while (kernel && kernel->object != object)
        kernel = kernel->next_kernel;
    return kernel;
}

static void add_new(handle_record *record, handle_record *parent, bool lasts)
{
    record->device = record->kind == DEVICE ? record : parent->device;
    record->node.key = (uintptr_t)record->object;
    if (!lasts) record->node.key = first_token() + KINDS * serials++ + record->kind;
    tree_add(&handles, &record->node);
    if (record->kind != KERNEL) return;
    record->next_kernel = parent->next_kernel;
    parent->next_kernel = record;
}

handle_record *handle_add(handle_record *record, handle_record *parent, bool lasts)
{
    layers_lock();
    handle_record *earlier = lasts ? tree_find(handles, (uintptr_t)record->object) : NULL;
    if (record->kind == KERNEL) earlier = find_kernel(parent, record->object);
    if (!earlier) add_new(record, parent, lasts);
    layers_unlock();
    if (!earlier) return record;
    free(record);
    return earlier;
}

mc_status handle_add_device(mc_device *device)
{
    handle_record *record = calloc(1, sizeof *record);
    if (!record) return fail_host_memory();
    record->kind = DEVICE;
    record->object = device;
    handle_add(record, record, true);
    return MC_OK;
}

void handle_end(handle_record *record)
{
    bool has_kernels = record->kind == PROGRAM;
    for (handle_record *next; record; record = next) {
        layers_lock();
        next = has_kernels ? record->next_kernel : NULL;
        tree_remove(&handles, &record->node);
        layers_unlock();
        free(record);
    }
}

bool handle_reaches(const handle_record *device, const handle_record *other)
{
    for (const peer_link *each = device->peers; each; each = each->next)
        if (each->device == other) return true;
    return device == other;
}

mc_status handle_add_peer(handle_record *device, const handle_record *other)
{
    peer_link *added = malloc(sizeof *added);
    if (!added) return fail_host_memory();
    layers_lock();
    bool known = handle_reaches(device, other);
    *added = (peer_link){device->peers, other};
    if (!known) device->peers = added;
    layers_unlock();
    if (known) free(added);
    return MC_OK;
}

void handles_walk(void (*visit)(void *record))
{
    tree_walk(handles, visit);
}

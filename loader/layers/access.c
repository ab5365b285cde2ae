#include "access.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"
#include "layers.h"
#include "ranges.h"
#include "table.h"

size_t type_size(mc_type type)
{
    static const uint8_t sizes[] = {
        [MC_I8] = 1,  [MC_U8] = 1,  [MC_I16] = 2, [MC_U16] = 2,  [MC_I32] = 4, [MC_U32] = 4,
        [MC_I64] = 8, [MC_U64] = 8, [MC_F16] = 2, [MC_BF16] = 2, [MC_F32] = 4, [MC_F64] = 8};
    return (size_t)type < sizeof sizes ? sizes[type] : 0;
}

size_t element_size(const mc_element *element)
{
    if (!element->name) return type_size(element->type);
    return element->size <= MC_MAX_ELEMENT_BYTES ? element->size : 0;
}

size_t operand_size(const mc_op *op)
{
    return op->element.name ? element_size(&op->element) : type_size(op->input);
}

typedef struct {
    const handle_record *device;
    const void *start;
    size_t size;  /* from the first byte to the last; 0 for a pointer alone */
    size_t solid; /* how much of that, from the start, is touched without a gap */
    bool by_kernels;
    mc_queue *queue; /* theirs, or NULL */
} span;

typedef struct {
    block block;         /* a copy; its size is 0 if the span starts in none */
    const char *mistake; /* what the span does to that block, or NULL */
} verdict;

static const char *mistake_in(const span *used, const block *holder)
{
    size_t offset = (uintptr_t)used->start - holder->node.key;
    if (holder->memory == MC_MEMORY_DEVICE && !handle_reaches(used->device, holder->device))
        return "the call and the memory are of different devices: it is in";
    if (holder->kind == HEAP_BLOCK) return NULL; /* its size may have been rounded up */
    if (offset > holder->size || used->size > holder->size - offset)
        return "it runs past the end of";
    if (used->solid && !range_is_mapped(holder, offset, used->solid))
        return "it touches a page that is not mapped in";
    return NULL;
}

static verdict judge(const span *used, block_kind first_kind, block_kind last_kind)
{
    verdict found = {0};
    layers_lock();
    for (block_kind kind = first_kind; kind <= last_kind && !found.block.size; kind++) {
        const block *holder = block_around(kind, used->start);
        if (holder) found = (verdict){*holder, mistake_in(used, holder)};
    }
    layers_unlock();
    return found;
}

/* One block's end may be the start of anything. */
static bool is_an_end(const span *used)
{
    if (used->size) return false;
    const void *last = (const void *)((uintptr_t)used->start - 1);
    bool ends = false;
    layers_lock();
    for (block_kind kind = 0; kind < BLOCK_KINDS && !ends; kind++) {
        const block *before = block_around(kind, last);
        ends = before && block_start(before) + before->size == used->start;
    }
    layers_unlock();
    return ends;
}

static mc_status ask_pools(const handle_record *of, const void *address, bool *pooled)
{
    mc_device *device = of->object;
    bool was_muted = mute_reports(true);
    mc_status status = table_of(device)->inspect_address(device, address, pooled);
    mute_reports(was_muted);
    return status;
}

static bool is_pooled(const handle_record *by, const void *address)
{
    bool pooled;
    return ask_pools(by, address, &pooled) == MC_OK && pooled;
}

/* A pool's source runs under the device's lock, and each call that needs that lock is refused. */
static bool is_inside_source(const handle_record *device)
{
    bool pooled;
    return ask_pools(device, NULL, &pooled) == MC_ERROR_INVALID_ARGUMENT;
}

/* Sources on two devices would each wait for the lock that the other holds. */
static bool is_pooled_elsewhere(const span *used)
{
    for (const handle_record *each = blocks_first_freeing_device(); each; each = each->next_freeing)
        if (each != used->device && !is_inside_source(used->device) && is_pooled(each, used->start))
            return true;
    return false;
}

static mc_reach reach_at(const span *used, const void *address)
{
    mc_device *device = used->device->object;
    mc_reach reach;
    int saved_errno = errno;
    bool was_muted = mute_reports(true);
    mc_status status = table_of(device)->inspect_reach(device, used->queue, address, &reach);
    mute_reports(was_muted);
    errno = saved_errno;
    return status == MC_OK ? reach : MC_REACH_POSSIBLE;
}

/* A pointer alone may be the end of memory that kernels do reach. */
static mc_reach reach_of(const span *used)
{
    mc_reach reach = used->by_kernels ? reach_at(used, used->start) : MC_REACH_POSSIBLE;
    if (reach == MC_REACH_POSSIBLE || used->size) return reach;
    const void *last = (const void *)((uintptr_t)used->start - 1);
    return reach_at(used, last) == MC_REACH_POSSIBLE ? MC_REACH_POSSIBLE : reach;
}

static bool refuse_host_memory(const span *used)
{
    const mc_device *device = used->device->object;
    const mc_table *table = table_of(device);
    set_cause("it is ordinary host memory, which kernels on %s (%s) cannot reach; use a block from "
              "mc_alloc and mc_copy, or shared memory",
              table->device_name(device), table->name);
    return false;
}

static bool is_unmapped(const void *address)
{
    int saved_errno = errno;
    unsigned char resident;
    uintptr_t page = (uintptr_t)address & -(uintptr_t)getpagesize();
    bool unmapped = mincore((void *)page, 1, &resident) != 0 && errno == ENOMEM;
    errno = saved_errno;
    return unmapped;
}

/* For memory in no live block. The address of a freed block may by now be malloc's, or that of the
 * program's own call to the driver. So it is a mistake only while a pool still holds it, or nobody
 * does. */
static bool is_sound_stranger(const span *used)
{
    mc_reach reach = reach_of(used);
    bool may_be_freed =
        reach == MC_REACH_NOBODY || is_unmapped(used->start) || is_pooled_elsewhere(used);
    if (may_be_freed && block_explain_freed(used->start)) return false;
    return reach != MC_REACH_HOST_ONLY || refuse_host_memory(used);
}

static bool is_sound(const span *used)
{
    verdict found = judge(used, POOL_BLOCK, POOL_BLOCK);
    if (!found.block.size) {
        found = judge(used, RAW_BLOCK, HEAP_BLOCK);
        /* A kernel may count offsets from the start of the memory that a pool was put in. */
        bool is_base = !used->size && block_start(&found.block) == used->start;
        if (!is_base && is_pooled(used->device, used->start)) {
            if (!block_explain_freed(used->start))
                set_cause("it is in no live block of its pool: it was freed, or never allocated");
            return false;
        }
    }
    if (!found.block.size) return is_sound_stranger(used);
    if (found.mistake) {
        block_describe(found.mistake, &found.block);
        return false;
    }
    /* What another adapter calls host or shared memory is not pinned for this one. */
    return found.block.device == used->device || reach_of(used) != MC_REACH_HOST_ONLY ||
           refuse_host_memory(used);
}

static void check(call *self, const char *name, span used)
{
    if (self->answered || !validating() || !used.start) return;
    if (used.size > UINTPTR_MAX - (uintptr_t)used.start || is_sound(&used) || is_an_end(&used))
        return;
    if (used.size)
        set_cause("%s=%p, %zu bytes: %s", name, used.start, used.size, last_cause());
    else
        set_cause("%s=%p: %s", name, used.start, last_cause());
    call_reject(self);
}

static span moved(const handle_record *user, const void *start, size_t size, size_t solid)
{
    return (span){.device = user->device, .start = start, .size = size, .solid = solid};
}

static span computed_on(const handle_record *user, const void *start, size_t size)
{
    return (span){user->device, start, size, size, true, user->kind == QUEUE ? user->object : NULL};
}

void access_bytes(call *self, const char *name, const void *start, size_t size)
{
    if (size) check(self, name, moved(self->subject, start, size, size));
}

void access_from_latest(call *self, const char *name, const void *start, size_t size)
{
    if (size) check(self, name, moved(self->latest, start, size, size));
}

void access_rows(call *self, const char *name, const void *start, size_t pitch, size_t width,
                 size_t height)
{
    size_t size;
    if (!width || !height || (height > 1 && pitch < width) ||
        __builtin_add_overflow(saturated_product(pitch, height - 1), width, &size))
        return;
    check(self, name, moved(self->subject, start, size, pitch == width ? size : width));
}

void access_array(call *self, const char *name, const void *start, size_t count, size_t item_size)
{
    size_t size = saturated_product(count, item_size);
    if (size) check(self, name, computed_on(self->subject, start, size));
}

void access_pointer(call *self, const char *name, const void *pointer)
{
    check(self, name, computed_on(self->subject, pointer, 0));
}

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

static bool is_pooled(const span *used)
{
    mc_device *device = used->device->object;
    bool pooled = false, was_muted = mute_reports(true);
    table_of(device)->inspect_address(device, used->start, &pooled);
    mute_reports(was_muted);
    return pooled;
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

/* The address of a freed block may by now be malloc's, or that of the program's own call to the
 * driver. So it is a mistake only while a pool still holds it, or nobody does. */
static bool is_sound(const span *used)
{
    verdict found = judge(used, POOL_BLOCK, POOL_BLOCK);
    if (!found.block.size) {
        found = judge(used, RAW_BLOCK, IMPORT);
        /* A kernel may count offsets from the start of the memory that a pool was put in. */
        bool is_base = !used->size && block_start(&found.block) == used->start;
        if (!is_base && is_pooled(used)) {
            if (!block_explain_freed(used->start))
                set_cause("it is in no live block of its pool: it was freed, or never allocated");
            return false;
        }
    }
    if (!found.block.size) return !is_unmapped(used->start) || !block_explain_freed(used->start);
    if (found.mistake) block_describe(found.mistake, &found.block);
    return !found.mistake;
}

static void check(call *self, const char *name, const span *used)
{
    if (self->answered || !validating() || !used->start) return;
    if (used->size > UINTPTR_MAX - (uintptr_t)used->start || is_sound(used) || is_an_end(used))
        return;
    if (used->size)
        set_cause("%s=%p, %zu bytes: %s", name, used->start, used->size, last_cause());
    else
        set_cause("%s=%p: %s", name, used->start, last_cause());
    call_reject(self);
}

void access_array(call *self, const char *name, const void *start, size_t count, size_t item_size)
{
    size_t size = saturated_product(count, item_size);
    if (size) check(self, name, &(span){self->subject->device, start, size, size});
}

void access_from_latest(call *self, const char *name, const void *start, size_t size)
{
    if (size) check(self, name, &(span){self->latest->device, start, size, size});
}

void access_rows(call *self, const char *name, const void *start, size_t pitch, size_t width,
                 size_t height)
{
    size_t size;
    if (!width || !height || (height > 1 && pitch < width) ||
        __builtin_add_overflow(saturated_product(pitch, height - 1), width, &size))
        return;
    check(self, name, &(span){self->subject->device, start, size, pitch == width ? size : width});
}

void access_pointer(call *self, const char *name, const void *pointer)
{
    check(self, name, &(span){self->subject->device, pointer, 0, 0});
}

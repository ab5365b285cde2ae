#include "guards.h"

#include "error.h"
#include "layers.h"
#include "table.h"

enum { LONGEST_GUARD = 256 };

/* Varies, and has no byte that is common in data: no small number, no ASCII, and no 0xFF. */
static uint8_t pattern_at(size_t offset)
{
    return (uint8_t)(0x9B + offset % 29);
}

static bool copy(const block *self, mc_queue *queue, void *to, const void *from, size_t size)
{
    mc_device *device = self->device->object;
    bool was_muted = mute_reports(true);
    mc_status status = table_of(device)->inspect_copy(device, queue, to, from, size);
    mute_reports(was_muted);
    return status == MC_OK;
}

void guard_set(block *self, char *start, size_t room, mc_queue *queue)
{
    uint8_t pattern[LONGEST_GUARD];
    size_t length = room < sizeof pattern ? room : sizeof pattern;
    for (size_t i = 0; i < length; i++)
        pattern[i] = pattern_at(i);
    if (length && copy(self, queue, start + self->size, pattern, length))
        self->guard = (uint16_t)length;
}

bool guard_is_intact(block *self, mc_queue *queue)
{
    uint8_t found[LONGEST_GUARD];
    if (!self->guard || !copy(self, queue, found, block_start(self) + self->size, self->guard))
        return true;
    size_t first = 0, last = self->guard - 1U;
    while (first <= last && found[first] == pattern_at(first))
        first++;
    if (first > last) return true;
    while (found[last] == pattern_at(last))
        last--;
    layers_lock();
    self->guard = 0;
    layers_unlock();
    block_describe("something wrote past the end of", self);
    set_cause("%s: bytes %zu to %zu have changed", last_cause(), self->size + first,
              self->size + last);
    return false;
}

#include "guards.h"

#include "error.h"
#include "layers.h"
#include "table.h"

enum { LONGEST_GUARD = 256 };

/* Varies, and has no byte that is common in data: no small number, no ASCII, and no 0xFF. */
#define FOUR_TIMES(text) text text text text
static const char pattern[] =
    FOUR_TIMES(FOUR_TIMES("\x9B\x9C\x9D\x9E\x9F\xA0\xA1\xA2\xA3\xA4\xA5\xA6\xA7\xA8\xA9\xAA\xAB"));
_Static_assert(sizeof pattern > LONGEST_GUARD, "the pattern covers any guard");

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
    size_t length = room < LONGEST_GUARD ? room : LONGEST_GUARD;
    if (length && copy(self, queue, start + self->size, pattern, length))
        self->guard = (uint16_t)length;
}

guard_state guard_check(block *self, mc_queue *queue)
{
    char found[LONGEST_GUARD];
    if (!self->guard || !copy(self, queue, found, block_start(self) + self->size, self->guard))
        return GUARD_UNREAD;
    if (memcmp(found, pattern, self->guard) == 0) return GUARD_INTACT;
    size_t first = 0, last = self->guard - 1U;
    while (found[first] == pattern[first])
        first++;
    while (found[last] == pattern[last])
        last--;
    layers_lock();
    self->guard = 0;
    layers_unlock();
    block_describe("something wrote past the end of", self);
    set_cause("%s: bytes %zu to %zu have changed", last_cause(), self->size + first,
              self->size + last);
    return GUARD_DAMAGED;
}

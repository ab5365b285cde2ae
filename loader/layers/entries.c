/* Handles among a call's arguments and in its result are recognised by their types, so none can be
 * forgotten. The rest is the call's rule. */
#include "entries.h"

#include "rules.h"

/* clang-format off */
#define KIND_OF(value, STARS) \
    _Generic(value, mc_device STARS: DEVICE, mc_queue STARS: QUEUE, mc_event STARS: EVENT, \
             mc_pool STARS: POOL, mc_heap STARS: HEAP, mc_heap_snapshot STARS: SNAPSHOT, \
             mc_program STARS: PROGRAM, mc_kernel STARS: KERNEL, default: NO_HANDLE)

#define ADMIT(argument) \
    if (KIND_OF(argument, *) && subject != &argument) \
        call_admit(self, &argument, KIND_OF(argument, *), #argument);

/* A call with more than ten arguments does not compile. */
#define ADMIT_ALL(...) ADMIT_TEN(__VA_ARGS__, self, self, self, self, self, self, self, self, self, \
                                 self, self, )
#define ADMIT_TEN(a, b, c, d, e, f, g, h, i, j, beyond, ...) \
    (void)sizeof beyond->name; \
    ADMIT(a) ADMIT(b) ADMIT(c) ADMIT(d) ADMIT(e) ADMIT(f) ADMIT(g) ADMIT(h) ADMIT(i) ADMIT(j)

#define DEFINE_ENTRY(slot, first, if_null, parameters, arguments) \
    IF_PUBLIC_##if_null(mc_status enter_##slot parameters \
    { \
        call state, *self = &state; \
        call_begin(self, "mc_" #slot, RESULT_##if_null, KIND_OF(RESULT_##if_null, **)); \
        void *subject = &first; \
        call_admit_subject(self, subject, KIND_OF(first, *), #first, ACCEPTS_##if_null); \
        ADMIT_ALL arguments \
        if (!self->answered) { RULE_##slot; } \
        if (!self->answered) self->status = self->table->slot arguments; \
        return call_end(self); \
    })
/* clang-format on */
MC_SLOTS(DEFINE_ENTRY, SKIP)

static void *enter_with(const char *name, const void *held, handle_kind kind)
{
    call self;
    call_begin(&self, name, NULL, NO_HANDLE);
    call_admit_subject(&self, &held, kind, handle_noun(kind), true);
    return call_end(&self) == MC_OK ? (void *)held : NULL;
}

mc_heap *enter_with_heap(const char *name, mc_heap *heap)
{
    return enter_with(name, heap, HEAP);
}

const mc_device *enter_with_device(const char *name, const mc_device *device)
{
    return enter_with(name, device, DEVICE);
}

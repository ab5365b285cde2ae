/* One public call on its way through the layers. Each step does nothing once the call is answered,
 * so steps follow one another without tests in between. */
#ifndef LOADER_LAYERS_CALL_H
#define LOADER_LAYERS_CALL_H

#include <mc/adapter.h>

#include "handles.h"

typedef struct {
    const char *name;
    bool answered;
    mc_status status;

    handle_record *subject; /* of the first argument; NULL until that is admitted */
    handle_record *latest;  /* of the last handle among the arguments */
    const mc_table *table;

    void *result; /* where the program wants its pointer or new handle, or NULL */
    handle_kind result_kind;
    handle_record
        *made;         /* the record for that handle; allocated first, so that nothing is undone */
    bool result_lasts; /* as long as the process */
    bool was_muted;    /* a callback's calls are the program's own, whoever called it */
} call;

void call_begin(call *self, const char *name, void *result, handle_kind result_kind);

/* Replaces the program's handle at `argument`, unless it is NULL, by the adapter's. */
void call_admit(call *self, void *argument, handle_kind kind, const char *name);

/* The same for the handle that the call is dispatched by, which comes first. NULL answers it. */
void call_admit_subject(call *self, void *argument, handle_kind kind, const char *name,
                        bool accepts_null);

/* Answers with a failure of the layers' own, whose cause is set, and clears the result. */
void call_refuse(call *self, mc_status status);

/* Answers with a mistake of the program's, whose cause is set. */
void call_reject(call *self);

/* Adds the cause, which names the block, to the adapter's own refusal of a mistake. */
void call_explain(void);

void call_answer(call *self, mc_status status);

/* Hands out the new handle, if there is one. */
mc_status call_end(call *self);

static inline mc_device *call_device(const call *self)
{
    return self->subject->device->object;
}

#endif

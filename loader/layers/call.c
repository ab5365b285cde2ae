#include "call.h"

#include <stdio.h>
#include <stdlib.h>

#include "error.h"
#include "layers.h"
#include "table.h"

void call_answer(call *self, mc_status status)
{
    self->answered = true;
    self->status = status;
}

void call_refuse(call *self, mc_status status)
{
    report("%s", self->name);
    if (self->result) store_pointer(self->result, NULL);
    call_answer(self, status);
}

/* The user has asked to hear of mistakes, and few programs look at what a free returns. */
static void print_mistake(void)
{
    if (validating()) fprintf(stderr, "mc-runtime: validate: %s\n", mc_last_error());
}

void call_reject(call *self)
{
    call_refuse(self, MC_ERROR_INVALID_ARGUMENT);
    print_mistake();
}

void call_explain(void)
{
    report("%s", mc_last_error());
    print_mistake();
}

void call_begin(call *self, const char *name, void *result, handle_kind result_kind)
{
    *self = (call){.name = name,
                   .result = result,
                   .result_lasts = result_kind == DEVICE,
                   .result_kind = result ? result_kind : NO_HANDLE,
                   .was_muted = mute_reports(false)};
}

void call_admit(call *self, void *argument, handle_kind kind, const char *name)
{
    const void *held = load_pointer(argument);
    if (self->answered || !held) return;
    if (handle_find(held, kind, name, &self->latest) == MC_OK)
        store_pointer(argument, self->latest->object);
    else
        call_reject(self);
}

static void prepare_result(call *self)
{
    self->made = calloc(1, sizeof *self->made);
    if (self->made)
        self->made->kind = self->result_kind;
    else
        call_refuse(self, fail_host_memory());
}

void call_admit_subject(call *self, void *argument, handle_kind kind, const char *name,
                        bool accepts_null)
{
    call_admit(self, argument, kind, name);
    if (self->answered) return;
    self->subject = self->latest;
    if (self->subject) {
        self->table = table_of(self->subject->object);
        if (self->result_kind) prepare_result(self);
    } else if (accepts_null) {
        call_answer(self, MC_OK);
    } else {
        call_refuse(self, fail(MC_ERROR_INVALID_ARGUMENT, "%s is NULL", name));
    }
}

static void hand_out(call *self)
{
    handle_record *record = self->made;
    record->object = self->status == MC_OK ? load_pointer(self->result) : NULL;
    if (!record->object) {
        free(record);
        return;
    }
    if (!self->result_lasts && record->kind != KERNEL) record->origin = origin_here(self->name);
    record = handle_add(record, self->subject, self->result_lasts);
    store_pointer(self->result, (void *)record->node.key);
}

mc_status call_end(call *self)
{
    if (self->made) hand_out(self);
    mute_reports(self->was_muted);
    return self->status;
}

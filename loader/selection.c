#include "selection.h"

#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "search.h"

#define FILTERS "an index, cpu, gpu, fpga or *"

static bool is_path(word text)
{
    return text.length && memchr(text.start, '/', text.length);
}

static bool read_index(word text, uint64_t *index)
{
    *index = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] < '0' || text.start[i] > '9') return false;
        *index = *index * 10 + (uint64_t)(text.start[i] - '0');
        if (*index > UINT32_MAX) return false;
    }
    return text.length > 0;
}

/* "fpga" is oneAPI's word for an accelerator that is neither CPU nor GPU. */
static bool read_filter(word text, rule *into)
{
    static const char *const types[] = {
        [MC_DEVICE_CPU] = "cpu", [MC_DEVICE_GPU] = "gpu", [MC_DEVICE_OTHER] = "fpga"};
    into->filter = ANY_DEVICE;
    if (word_is(text, "*")) return true;
    into->filter = BY_TYPE;
    for (into->value = 0; into->value <= MC_DEVICE_OTHER; into->value++)
        if (word_is(text, types[into->value])) return true;
    into->filter = BY_ORDINAL;
    return read_index(text, &into->value);
}

/* The colon that starts a term's filters. The directories of a path may have their own. */
static const char *find_colon(word term)
{
    const char *slash = memrchr(term.start, '/', term.length);
    const char *start = slash ? slash : term.start;
    return memchr(start, ':', (size_t)(term.start + term.length - start));
}

/* Reads [!]adapter[:filter]. */
static mc_status read_term(word term, rule *into)
{
    const char *end = term.start + term.length;
    const char *colon = find_colon(term);
    *into = (rule){.excludes = *term.start == '!'};
    into->adapter = word_between(term.start + into->excludes, colon ? colon : end);
    if (!colon) return MC_OK;

    word filter = word_between(colon + 1, end);
    if (read_filter(filter, into)) return MC_OK;
    return fail(MC_ERROR_INVALID_ARGUMENT, "\"%.*s\" is no device filter; a filter is " FILTERS,
                SPELL(filter));
}

/* A comma separates both terms and filters. After a filter, whatever reads as a filter is one. */
static mc_status read_rules(selection *self)
{
    bool in_filters = false;
    for (const char *cursor = self->text; cursor;) {
        word text = word_next(&cursor, ",;");
        if (text.length) {
            rule *next = &self->rules[self->rule_count++];
            if (in_filters) *next = next[-1];
            if (!in_filters || !read_filter(text, next)) {
                TRY(read_term(text, next));
                in_filters = find_colon(text) != NULL;
            }
        }
        if (cursor && cursor[-1] == ';') in_filters = false;
    }
    return MC_OK;
}

/* With nothing asked for, everything is. */
static void add_default_rule(selection *self)
{
    for (size_t i = 0; i < self->rule_count; i++)
        if (!self->rules[i].excludes) return;
    self->rules[self->rule_count++] = (rule){.adapter = {"*", 1}};
}

static bool means_adapter(const rule *self, const adapter *candidate)
{
    if (is_path(self->adapter)) return same_file(self->file, candidate->file);
    return word_is(self->adapter, "*") || word_is(self->adapter, candidate->name);
}

bool rule_finds_adapter(const rule *self, const adapter *adapters)
{
    while (adapters && !means_adapter(self, adapters))
        adapters = adapters->next;
    return adapters != NULL;
}

/* One of this project's adapters is a known name even where it is not installed, so that one
 * setting such as "cuda,native_cpu" or "!cuda" serves every machine. */
static mc_status check_name(const rule *self, const adapter *adapters)
{
    if (word_is(self->adapter, "*") || is_own_adapter(self->adapter) ||
        rule_finds_adapter(self, adapters))
        return MC_OK;
    set_cause("there is no adapter \"%.*s\"", SPELL(self->adapter));
    add_names_to_cause(adapters);
    return fail(MC_ERROR_INVALID_ARGUMENT, "%s; after a colon, a filter is " FILTERS, last_cause());
}

static mc_status read_and_search(selection *self, adapter **adapters)
{
    TRY(read_rules(self));
    add_default_rule(self);
    for (size_t i = 0; i < self->rule_count; i++) {
        rule *each = &self->rules[i];
        if (is_path(each->adapter)) TRY(search_path(adapters, each->adapter, &each->file));
    }
    TRY(search_directories(adapters));
    for (size_t i = 0; i < self->rule_count; i++)
        TRY(check_name(&self->rules[i], *adapters));
    return MC_OK;
}

mc_status selection_read(selection *self, adapter **adapters)
{
    const char *text = secure_getenv("MC_ADAPTERS");
    *self = (selection){.text = strdup(text ? text : "")};
    if (!self->text) return fail_host_memory();

    /* A rule takes a character and a separator, but for the last and the default one. */
    self->rules = calloc(strlen(self->text) / 2 + 2, sizeof *self->rules);
    if (!self->rules) return fail_host_memory();

    mc_status status = read_and_search(self, adapters);
    if (status != MC_ERROR_INVALID_ARGUMENT) return status;
    return fail(status, "MC_ADAPTERS=%s: %s", self->text, last_cause());
}

bool selection_opens(const selection *self, const adapter *candidate)
{
    bool wanted = false;
    for (size_t i = 0; i < self->rule_count; i++) {
        const rule *each = &self->rules[i];
        if (!means_adapter(each, candidate)) continue;
        if (each->excludes && each->filter == ANY_DEVICE) return false;
        if (!each->excludes) wanted = true;
    }
    return wanted;
}

static bool means_device(const rule *self, const adapter *owner, const found_device *device)
{
    return means_adapter(self, owner) &&
           (self->filter == ANY_DEVICE ||
            self->value == (self->filter == BY_TYPE ? device->type : device->ordinal));
}

/* The first rule that asks for a device. An exclusion wins wherever it stands, as in oneAPI. */
static const rule *rule_for(const selection *self, const adapter *owner, const found_device *device)
{
    const rule *first = NULL;
    for (size_t i = 0; i < self->rule_count; i++) {
        const rule *each = &self->rules[i];
        if (!means_device(each, owner, device)) continue;
        if (each->excludes) return NULL;
        if (!first) first = each;
    }
    return first;
}

enum { TYPE_RANKS = 3 };

/* Lower is better: by rule, and under one rule GPUs, then CPUs, then the rest. SIZE_MAX for a
 * device that is not selected. */
static size_t rank_of(const selection *self, const adapter *owner, const found_device *device)
{
    const rule *first = rule_for(self, owner, device);
    if (!first) return SIZE_MAX;
    size_t type_rank = device->type == MC_DEVICE_GPU ? 0 : device->type == MC_DEVICE_CPU ? 1 : 2;
    return (size_t)(first - self->rules) * TYPE_RANKS + type_rank;
}

size_t selection_choose(const selection *self, const adapter *adapters, mc_device **devices)
{
    size_t count = 0;
    for (size_t rank = 0, next_rank; rank != SIZE_MAX; rank = next_rank) {
        next_rank = SIZE_MAX;
        for (const adapter *owner = adapters; owner; owner = owner->next)
            for (size_t i = 0; i < owner->device_count; i++) {
                size_t own_rank = rank_of(self, owner, &owner->devices[i]);
                if (own_rank == rank) devices[count++] = owner->devices[i].handle;
                if (own_rank > rank && own_rank < next_rank) next_rank = own_rank;
            }
    }
    return count;
}

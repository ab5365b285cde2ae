/* What mc-info reports, whatever the format. */
#ifndef MC_INFO_FACTS_H
#define MC_INFO_FACTS_H

#include <mc/mc.h>

typedef struct {
    mc_adapter_info *adapters;
    size_t adapter_count;
    mc_device **devices; /* the first is the default */
    size_t device_count;
    const char *error; /* why there is no device, or NULL */
} facts;

void facts_gather(facts *self);
void facts_release(facts *self);

typedef struct {
    mc_device_key key;
    const char *name;
    const char *label;
    bool is_size;
} property;

typedef struct {
    mc_capability key;
    const char *name;
} capability;

/* Both end with an entry whose name is NULL. */
extern const property properties[];
extern const capability capabilities[];

const char *state_name(mc_adapter_state state);
const char *type_name(mc_device *device);

/* Why the device lacks the capability, valid until the next failure; NULL if it has it. */
const char *why_not(mc_device *device, mc_capability key);

enum { UUID_TEXT_BYTES = 37 };
bool uuid_text(mc_device *device, char text[UUID_TEXT_BYTES]);

void print_text(const facts *self);

/* False if the host ran out of memory. */
bool print_json(const facts *self);

#endif

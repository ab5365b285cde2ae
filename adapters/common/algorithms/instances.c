/* A hash table whose chains only grow, at the front. It takes no lock, so a build holds up no other
 * thread and a fork finds it whole. Threads that miss together each build, and one result stays. */
#include "algorithms/instances.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "program/load.h"
#include "program/program.h"

typedef struct instance {
    struct instance *next;
    uint64_t hash;
    mc_program *program;
    kit_recipe recipe; /* its texts are the copies below */
    char texts[];
} instance;

enum { CHAIN_BITS = 10 };

/* A release that links an instance publishes its contents to the acquire that finds it. */
static _Atomic(instance *) chains[1 << CHAIN_BITS];

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash ^ hash >> 32 ^ value) * 0x9e3779b97f4a7c15;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    size_t size = text ? strlen(text) : 0;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    while (size--)
        hash = mix(hash, (unsigned char)text[size]);
    return hash;
}

static uint64_t hash_of(const mc_device *device, const kit_recipe *recipe)
{
    uint64_t hash = mix((uintptr_t)device, (uintptr_t)recipe->text);
    for (size_t i = 0; i < recipe->count; i++) {
        const kit_ingredient *ingredient = &recipe->ingredients[i];
        hash = mix(hash, ingredient->number << 4 | ingredient->type);
        hash = mix_text(mix_text(hash, ingredient->texts[0]), ingredient->texts[1]);
    }
    return hash;
}

static bool same_text(const char *left, const char *right)
{
    return left == right || (left && right && strcmp(left, right) == 0);
}

static bool same_recipe(const kit_recipe *left, const kit_recipe *right)
{
    if (left->text != right->text || left->count != right->count) return false;
    for (size_t i = 0; i < left->count; i++) {
        const kit_ingredient *a = &left->ingredients[i], *b = &right->ingredients[i];
        if (a->kind != b->kind || a->type != b->type || a->number != b->number ||
            !same_text(a->name, b->name) || !same_text(a->texts[0], b->texts[0]) ||
            !same_text(a->texts[1], b->texts[1]))
            return false;
    }
    return true;
}

static mc_program *find(const instance *chain, uint64_t hash, const mc_device *device,
                        const kit_recipe *recipe)
{
    for (; chain; chain = chain->next)
        if (chain->hash == hash && chain->program->device == device &&
            same_recipe(&chain->recipe, recipe))
            return chain->program;
    return NULL;
}

static instance *copy_recipe(const kit_recipe *recipe)
{
    size_t size = sizeof(instance);
    for (size_t i = 0; i < 2 * recipe->count; i++) {
        const char *text = recipe->ingredients[i / 2].texts[i % 2];
        if (text) size += strlen(text) + 1;
    }
    instance *copy = malloc(size);
    if (!copy) return NULL;
    copy->recipe = *recipe;
    char *end = copy->texts;
    for (size_t i = 0; i < 2 * recipe->count; i++) {
        const char *text = recipe->ingredients[i / 2].texts[i % 2];
        if (!text) continue;
        copy->recipe.ingredients[i / 2].texts[i % 2] = end;
        end = stpcpy(end, text) + 1;
    }
    return copy;
}

static mc_status build(mc_device *device, const kit_recipe *recipe, instance **built)
{
    kit_buffer source = {0};
    kit_recipe_write(recipe, &source);
    *built = source.failed ? NULL : copy_recipe(recipe);
    mc_status status = *built ? kit_load_algorithm(device, source.bytes, &(*built)->program)
                              : kit_fail_host_memory();
    free(source.bytes);
    if (status != MC_OK) free(*built);
    return status;
}

mc_status kit_instance(mc_device *device, const kit_recipe *recipe, mc_program **program)
{
    uint64_t hash = hash_of(device, recipe);
    _Atomic(instance *) *chain = &chains[hash >> (64 - CHAIN_BITS)];
    instance *first = atomic_load_explicit(chain, memory_order_acquire);
    if ((*program = find(first, hash, device, recipe))) return MC_OK;

    instance *built;
    KIT_TRY(build(device, recipe, &built));
    built->hash = hash;
    do {
        built->next = first;
        if (atomic_compare_exchange_strong(chain, &first, built)) {
            *program = built->program;
            return MC_OK;
        }
    } while (!(*program = find(first, hash, device, recipe)));
    kit_program_destroy(built->program);
    free(built);
    return MC_OK;
}

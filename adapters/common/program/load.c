/* Programs from images: the choice of a part for a device, and the algorithms that images bring. */
#include "program/load.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "program/image.h"
#include "program/program.h"

/* A copy of an image's algorithms, which serves all devices for the life of the process. Each is
 * loaded on first use, as its build would be. */
typedef struct shelf {
    struct shelf *next;
    size_t size;
    char programs[];
} shelf;

/* Only grows, at the front. Linking a shelf releases its contents to whoever reads the list. */
static _Atomic(shelf *) shelves;

static bool find_code(kit_bytes parts, const char *adapter, const char *name, kit_bytes *code)
{
    size_t length = strlen(adapter);
    for (kit_image_part part; kit_image_next_part(&parts, &part);) {
        if (strncmp(part.target, adapter, length) != 0) continue;
        const char *rest = part.target + length;
        if (name ? *rest != ':' || strcmp(rest + 1, name) != 0 : *rest != '\0') continue;
        *code = part.code;
        return true;
    }
    return false;
}

/* Empty past the device's last target, and for an adapter that has none. */
static mc_target_name target_of(mc_device *device, size_t rank)
{
    mc_target_name target;
    if (kit_backend.context_target(device->context, rank, &target) != MC_OK) *target.text = '\0';
    return target;
}

/* Drivers want aligned code, and read PTX up to a zero. A buffer gives both. */
static mc_status load_code(mc_device *device, kit_bytes code, mc_module **module)
{
    kit_buffer copy = {0};
    kit_append(&copy, code.bytes, code.size);
    if (copy.failed) return kit_fail_host_memory();
    mc_status status = kit_module_load(device, &(mc_binary){copy.bytes, copy.size}, module);
    free(copy.bytes);
    return status;
}

static mc_status refuse_targets(mc_device *device, kit_bytes parts)
{
    kit_buffer held = {0};
    for (kit_image_part part; kit_image_next_part(&parts, &part);)
        kit_print(&held, "%s%s", held.size ? ", " : "", part.target);
    const char *list = held.size ? held.bytes : "none";
    const mc_target_name best = target_of(device, 0);
    if (*best.text)
        kit_set_cause("the image has no code for this device: add %s:%s to its targets (%s)",
                      kit_backend.name, best.text, list);
    else
        kit_set_cause("this device needs " KIT_SOURCE_TARGET " among the image's targets (%s)",
                      list);
    free(held.bytes);
    return MC_ERROR_UNSUPPORTED;
}

/* A driver may refuse code from a newer compiler, and still take the next best. */
static mc_status load_best_code(mc_device *device, kit_bytes parts, mc_module **module)
{
    bool refused = false;
    mc_target_name target;
    for (size_t rank = 0; *(target = target_of(device, rank)).text; rank++) {
        kit_bytes code;
        if (!find_code(parts, kit_backend.name, target.text, &code)) continue;
        mc_status status = load_code(device, code, module);
        if (status == MC_OK)
            kit_log(MC_LOG_INFO, "loaded %s:%s from an image", kit_backend.name, target.text);
        if (status == MC_OK || status == MC_ERROR_OUT_OF_MEMORY || status == MC_ERROR_DEVICE)
            return status;
        kit_set_cause("the image's %s:%s does not load (%s); build it again with this library, and "
                      "with a compiler no newer than this machine's driver and system",
                      kit_backend.name, target.text, kit_cause());
        refused = true;
    }
    return refused ? MC_ERROR_UNSUPPORTED : refuse_targets(device, parts);
}

static mc_status load_compiled(mc_device *device, const kit_image_program *from,
                               mc_program **program)
{
    kit_scan scan;
    mc_module *module = NULL;
    KIT_TRY(kit_image_read_kernels(from->kernels, &scan));
    mc_status status = load_best_code(device, from->parts, &module);
    if (status == MC_OK) return kit_program_assemble(device, &scan, module, program);
    kit_scan_release(&scan);
    return status;
}

/* Builds what no compiled code could give. The current cause says why not, and leads the message if
 * there is no compiler either. */
static mc_status build_instead(mc_device *device, const char *source, const char *options,
                               mc_program **program)
{
    char *why = strdup(kit_cause());
    if (!why) return kit_fail_host_memory();
    mc_status status = kit_backend.context_supports(device->context, MC_CAN_BUILD);
    if (status == MC_ERROR_UNSUPPORTED)
        kit_set_cause("%s. It cannot be built here: %s", why, kit_cause());
    free(why);
    return status == MC_OK ? kit_backend.program_build(device, source, options, program) : status;
}

static bool read_source(kit_bytes code, const char **source, const char **options)
{
    if (!kit_image_next_text(&code, source) || !kit_image_next_text(&code, options)) return false;
    while (code.size) {
        const char *adapter, *its_options;
        if (!kit_image_next_text(&code, &adapter) || !kit_image_next_text(&code, &its_options))
            return false;
        if (strcmp(adapter, kit_backend.name) == 0) *options = its_options;
    }
    return true;
}

static mc_status load_own_program(mc_device *device, const void *image,
                                  const kit_image_program *own, mc_program **program)
{
    mc_status status = kit_image_check_layout(image);
    if (status == MC_OK) status = load_compiled(device, own, program);
    kit_bytes code;
    if (status != MC_ERROR_UNSUPPORTED || !find_code(own->parts, KIT_SOURCE_TARGET, NULL, &code))
        return status;
    const char *source, *options;
    if (!read_source(code, &source, &options)) return kit_image_malformed();
    kit_log(MC_LOG_INFO, "building an image's source");
    return build_instead(device, source, options, program);
}

static bool is_shelved(kit_bytes programs)
{
    for (const shelf *old = atomic_load(&shelves); old; old = old->next)
        if (old->size == programs.size && memcmp(old->programs, programs.bytes, old->size) == 0)
            return true;
    return false;
}

/* Threads that load one image together may each shelve it, which costs only memory. */
static mc_status shelve(kit_bytes programs)
{
    if (programs.size == 0 || is_shelved(programs)) return MC_OK;
    shelf *added = malloc(sizeof *added + programs.size);
    if (!added) return kit_fail_host_memory();
    *added = (shelf){atomic_load(&shelves), programs.size};
    memcpy(added->programs, programs.bytes, programs.size);
    while (!atomic_compare_exchange_weak(&shelves, &added->next, added))
        continue;
    return MC_OK;
}

static mc_status load(mc_device *device, const void *image, size_t size, mc_program **program)
{
    KIT_REQUIRE(program);
    *program = NULL;
    KIT_REQUIRE(image);
    kit_bytes programs;
    kit_image_program own;
    KIT_TRY(kit_image_open(image, size, &programs));
    if (!kit_image_next_program(&programs, &own)) return kit_image_malformed();
    KIT_TRY(load_own_program(device, image, &own, program));
    mc_status status = shelve(programs);
    if (status != MC_OK) {
        kit_program_destroy(*program);
        *program = NULL;
    }
    return status;
}

mc_status kit_program_load(mc_device *device, const void *image, size_t size, mc_program **program)
{
    return kit_finish(load(device, image, size, program), "mc_program_load(size=%zu)", size);
}

/* Algorithms use no heap, so an image's layout does not matter to them. */
mc_status kit_load_algorithm(mc_device *device, const char *source, mc_program **program)
{
    kit_set_cause("no loaded image has this algorithm with these types, operators and sizes: add "
                  "the call to mc_rehearse, build the image with this version of the library, and "
                  "give it to mc_program_load first");
    for (const shelf *image = atomic_load(&shelves); image; image = image->next) {
        kit_bytes programs = {image->programs, image->size};
        for (kit_image_program found; kit_image_next_program(&programs, &found);) {
            if (strcmp(found.key, source) != 0) continue;
            mc_status status = load_compiled(device, &found, program);
            if (status != MC_ERROR_UNSUPPORTED) return status;
        }
    }
    return build_instead(device, source, NULL, program);
}

#include "program/image.h"

#include <inttypes.h>
#include <mc/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/element.h"

#define MAGIC "mcimage"

enum { FORMAT = 1 };

typedef struct {
    uint32_t kind, type;
    kit_range range;
} parameter_facts;

mc_status kit_image_open(const void *image, size_t size, kit_bytes *programs)
{
    kit_image_header header;
    if (size < sizeof header || memcmp(image, MAGIC, sizeof MAGIC) != 0)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "this is no image; make one with mc_add_kernels or mc-compile");
    memcpy(&header, image, sizeof header);
    if (header.format != FORMAT)
        return kit_fail(MC_ERROR_UNSUPPORTED,
                        "the image has format %" PRIu64 ", and this library reads format %d; build "
                        "it again with this library's mc-compile",
                        header.format, FORMAT);
    if (header.size != size)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "the image is damaged or its size is wrong: it should have %" PRIu64
                        " bytes",
                        header.size);
    *programs = (kit_bytes){(const char *)image + sizeof header, size - sizeof header};
    if (header.checksum == kit_hash(programs->bytes, programs->size)) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "the image is damaged: its checksum is wrong; copy or build it again");
}

mc_status kit_image_check_layout(const void *image)
{
    kit_image_header header;
    memcpy(&header, image, sizeof header);
    if (header.heap_layout == MC_HEAP_LAYOUT) return MC_OK;
    return kit_fail(MC_ERROR_UNSUPPORTED,
                    "the image was built for heap layout %#" PRIx64 ", and this library has %#x; "
                    "build it again with this library's mc-compile",
                    header.heap_layout, MC_HEAP_LAYOUT);
}

static bool next_field(kit_bytes *rest, kit_bytes *field)
{
    uint64_t size;
    if (rest->size < sizeof size) return false;
    memcpy(&size, rest->bytes, sizeof size);
    if (size > rest->size - sizeof size) return false;
    *field = (kit_bytes){rest->bytes + sizeof size, size};
    *rest = (kit_bytes){field->bytes + size, rest->size - sizeof size - size};
    return true;
}

bool kit_image_next_text(kit_bytes *rest, const char **text)
{
    kit_bytes field;
    if (!next_field(rest, &field)) return false;
    *text = field.bytes;
    return strnlen(field.bytes, field.size) + 1 == field.size;
}

bool kit_image_next_program(kit_bytes *programs, kit_image_program *program)
{
    return kit_image_next_text(programs, &program->key) &&
           next_field(programs, &program->kernels) && next_field(programs, &program->parts);
}

bool kit_image_next_part(kit_bytes *parts, kit_image_part *part)
{
    return kit_image_next_text(parts, &part->target) && next_field(parts, &part->code);
}

static bool read_parameter(kit_bytes *rest, mc_parameter *parameter, kit_range *range)
{
    kit_bytes field;
    parameter_facts facts;
    if (!kit_image_next_text(rest, &parameter->name) || !next_field(rest, &field) ||
        field.size != sizeof facts)
        return false;
    memcpy(&facts, field.bytes, sizeof facts);
    if (facts.kind > MC_PARAMETER_SCALAR || facts.type > MC_F64) return false;
    parameter->kind = facts.kind;
    parameter->type = facts.type;
    parameter->size = kit_type_size(parameter->type);
    *range = facts.range;
    return true;
}

/* The kernel's names stay where they are, in its own copy of the field. */
static bool read_kernel(kit_bytes field, kit_scanned_kernel *kernel)
{
    kit_bytes rest = {memcpy(kernel->names, field.bytes, field.size), field.size};
    if (!kit_image_next_text(&rest, &kernel->name)) return false;
    while (rest.size) {
        size_t i = kernel->parameter_count++;
        if (i == MC_MAX_PARAMETERS ||
            !read_parameter(&rest, &kernel->parameters[i], &kernel->ranges[i]))
            return false;
    }
    return true;
}

static mc_status read_kernels(kit_bytes kernels, kit_scan *scan)
{
    size_t count = 0;
    kit_bytes field;
    for (kit_bytes rest = kernels; rest.size; count++)
        if (!next_field(&rest, &field)) return kit_image_malformed();
    scan->kernels = calloc(count + 1, sizeof(kit_scanned_kernel *));
    scan->signatures = calloc(count + 1, sizeof(mc_signature));
    if (!scan->kernels || !scan->signatures) return kit_fail_host_memory();
    while (next_field(&kernels, &field)) {
        kit_scanned_kernel *kernel = calloc(1, sizeof *kernel + field.size);
        if (!kernel) return kit_fail_host_memory();
        size_t i = scan->kernel_count++;
        scan->kernels[i] = kernel;
        if (!read_kernel(field, kernel)) return kit_image_malformed();
        scan->signatures[i] =
            (mc_signature){kernel->name, kernel->parameters, kernel->parameter_count};
    }
    return MC_OK;
}

mc_status kit_image_read_kernels(kit_bytes kernels, kit_scan *scan)
{
    *scan = (kit_scan){0};
    mc_status status = read_kernels(kernels, scan);
    if (status != MC_OK) kit_scan_release(scan);
    return status;
}

static void add_field(kit_buffer *to, const void *bytes, uint64_t size)
{
    kit_append(to, &size, sizeof size);
    if (size) kit_append(to, bytes, size);
}

static void add_buffer(kit_buffer *to, const kit_buffer *field)
{
    to->failed |= field->failed;
    add_field(to, field->bytes, field->size);
}

void kit_image_add_text(kit_buffer *code, const char *text)
{
    add_field(code, text, strlen(text) + 1);
}

void kit_image_add_part(kit_buffer *parts, const char *target, kit_bytes code)
{
    kit_image_add_text(parts, target);
    add_field(parts, code.bytes, code.size);
}

static void add_kernel(kit_buffer *kernels, const kit_scanned_kernel *kernel)
{
    kit_buffer field = {0};
    kit_image_add_text(&field, kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const mc_parameter *parameter = &kernel->parameters[i];
        const parameter_facts facts = {parameter->kind, parameter->type, kernel->ranges[i]};
        kit_image_add_text(&field, parameter->name);
        add_field(&field, &facts, sizeof facts);
    }
    add_buffer(kernels, &field);
    free(field.bytes);
}

void kit_image_add_program(kit_buffer *programs, const char *key, const kit_scan *scan,
                           const kit_buffer *parts)
{
    kit_buffer kernels = {0};
    for (size_t i = 0; i < scan->kernel_count; i++)
        add_kernel(&kernels, scan->kernels[i]);
    kit_image_add_text(programs, key);
    add_buffer(programs, &kernels);
    add_buffer(programs, parts);
    free(kernels.bytes);
}

kit_buffer kit_image_seal(const kit_buffer *programs)
{
    const kit_image_header header = {MAGIC, FORMAT, MC_HEAP_LAYOUT, sizeof header + programs->size,
                                     kit_hash(programs->bytes, programs->size)};
    kit_buffer image = {.failed = programs->failed};
    kit_append(&image, &header, sizeof header);
    kit_append(&image, programs->bytes, programs->size);
    return image;
}

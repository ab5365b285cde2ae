/* The image of programs built ahead of time: what mc-compile writes and mc_program_load reads.
 *
 * A field is a uint64_t size, then that many bytes. A text is a field that ends with its only zero.
 * Numbers are little-endian, and nothing is aligned.
 *
 *     image       kit_image_header, then programs: the user's, then each algorithm's
 *     program     text key, field of kernels, field of parts
 *     kernel      a field of: text name, then for each parameter a text name and a field of facts
 *     part        text target, field of code
 *
 * The user's key is empty. An algorithm's is its whole source, so that a host never launches
 * kernels of another version than its own. A target is <adapter>:<name>, or KIT_SOURCE_TARGET,
 * whose code is texts: the source, its options, then pairs of an adapter and the options that
 * take their place there. */
#ifndef KIT_PROGRAM_IMAGE_H
#define KIT_PROGRAM_IMAGE_H

#include "program/scanner/scanner.h"

#define KIT_SOURCE_TARGET "source"

/* Every format starts with the first two. */
typedef struct {
    char magic[8];
    uint64_t format;
    uint64_t heap_layout;
    uint64_t size;     /* with this header */
    uint64_t checksum; /* of what follows this header */
} kit_image_header;

typedef struct {
    const char *bytes;
    size_t size;
} kit_bytes;

/* These point into the image. */
typedef struct {
    const char *key;
    kit_bytes kernels, parts;
} kit_image_program;

typedef struct {
    const char *target;
    kit_bytes code;
} kit_image_part;

/* Reading. Each kit_image_next function takes from the front of its bytes, and gives false if what
 * it wants is not there. None reads outside them, whatever they hold. */

/* Checks the header and the checksum. */
mc_status kit_image_open(const void *image, size_t size, kit_bytes *programs);
bool kit_image_next_program(kit_bytes *programs, kit_image_program *program);
bool kit_image_next_part(kit_bytes *parts, kit_image_part *part);
bool kit_image_next_text(kit_bytes *rest, const char **text);

/* Gives a scan with no source, which does not point into the image. */
mc_status kit_image_read_kernels(kit_bytes kernels, kit_scan *scan);

/* MC_ERROR_UNSUPPORTED if an open image's code would misread this library's heaps. */
mc_status kit_image_check_layout(const void *image);

#define kit_image_malformed() \
    kit_fail(MC_ERROR_INVALID_ARGUMENT, "the image is malformed; build it again")

/* Writing. A failure stays in the buffer, and passes from one buffer into the next. */

void kit_image_add_text(kit_buffer *code, const char *text);
void kit_image_add_part(kit_buffer *parts, const char *target, kit_bytes code);
void kit_image_add_program(kit_buffer *programs, const char *key, const kit_scan *scan,
                           const kit_buffer *parts);
kit_buffer kit_image_seal(const kit_buffer *programs);

#endif

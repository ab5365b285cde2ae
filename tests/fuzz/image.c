/* Images of programs built ahead of time. The input stands for what follows the header, which is
 * made to fit. No code in it is run. */
#include "program/image.h"

#include "fuzz.h"

/* Writes again each program that can be read, and gives whether all could. */
static bool rewrite(kit_bytes programs, kit_buffer *copy)
{
    while (programs.size) {
        kit_image_program program;
        kit_scan scan;
        if (!kit_image_next_program(&programs, &program) ||
            kit_image_read_kernels(program.kernels, &scan) != MC_OK)
            return false;
        kit_buffer parts = {0};
        bool whole = true;
        while (whole && program.parts.size) {
            kit_image_part part;
            whole = kit_image_next_part(&program.parts, &part);
            if (whole) kit_image_add_part(&parts, part.target, part.code);
            for (const char *text; whole && kit_image_next_text(&part.code, &text);)
                FUZZ_CHECK(text + strlen(text) + 1 == part.code.bytes);
        }
        kit_image_add_program(copy, program.key, &scan, &parts);
        kit_scan_release(&scan);
        free(parts.bytes);
        if (!whole) return false;
    }
    return true;
}

static void expect_damage_to_show(kit_buffer image, size_t at)
{
    kit_bytes programs;
    FUZZ_CHECK(kit_image_open(image.bytes, image.size, &programs) == MC_OK);
    FUZZ_CHECK(kit_image_open(image.bytes, at, &programs) != MC_OK);
    image.bytes[at] ^= 1;
    FUZZ_CHECK(kit_image_open(image.bytes, image.size, &programs) != MC_OK ||
               kit_image_check_layout(image.bytes) != MC_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    kit_buffer copy = {0};
    if (rewrite((kit_bytes){(const char *)data, size}, &copy))
        FUZZ_CHECK(copy.size == size && memcmp(copy.bytes, data, size) == 0);
    free(copy.bytes);

    kit_buffer image = kit_image_seal(&(kit_buffer){.bytes = (char *)data, .size = size});
    expect_damage_to_show(image, kit_hash((const char *)data, size) % image.size);
    free(image.bytes);
    return 0;
}

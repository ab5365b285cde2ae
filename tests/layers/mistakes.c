#include "mistakes.h"

#include <stdio.h>
#include <stdlib.h>

#include <criterion/redirect.h>

void open_validating(void)
{
    setenv("MC_LAYERS", "validate", 1);
    cr_redirect_stderr();
    open_device();
}

void *take(size_t size)
{
    void *block;
    OK(mc_alloc(queue, size, &block));
    return block;
}

const char *block_text(const void *start, size_t size)
{
    static char text[80];
    snprintf(text, sizeof text, "the block %p of %zu bytes", start, size);
    return text;
}

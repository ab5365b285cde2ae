/* For tests that make mistakes under MC_LAYERS=validate. */
#ifndef LAYERS_MISTAKES_H
#define LAYERS_MISTAKES_H

#include "fixture.h"

/* Keeps the layer's lines out of the test's output. */
void open_validating(void);
#define VALIDATING_SUITE(name) TestSuite(name, .init = open_validating, .fini = close_device)

/* The call is refused, and its message has both texts. */
#define REJECTED(call, text, other_text) \
    (FAILS(call, MC_ERROR_INVALID_ARGUMENT, text), \
     FAILS(MC_ERROR_INVALID_ARGUMENT, MC_ERROR_INVALID_ARGUMENT, other_text))

void *take(size_t size);

/* How messages name a block. Valid until the next call. */
const char *block_text(const void *start, size_t size);

#endif

#include "layers.h"

#include <stdlib.h>

#include "error.h"
#include "words.h"

static bool is_layer(word name)
{
    return word_is(name, "validate") || word_is(name, "leaks") || word_is(name, "trace");
}

mc_status layers_read(void)
{
    mc_status status = MC_OK;
    for (const char *cursor = secure_getenv("MC_LAYERS"); cursor;) {
        word name = word_next(&cursor, ",; ");
        if (!name.length) continue;
        if (!is_layer(name))
            return fail(MC_ERROR_INVALID_ARGUMENT,
                        "MC_LAYERS: there is no layer \"%.*s\"; the names are validate, leaks and "
                        "trace",
                        SPELL(name));
        status = fail(MC_ERROR_UNSUPPORTED,
                      "MC_LAYERS: version " LOADER_VERSION " does not have the layer \"%.*s\"",
                      SPELL(name));
    }
    return status;
}

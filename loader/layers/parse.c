#include "parse.h"

#include "error.h"
#include "words.h"

static unsigned layer_named(word name)
{
    if (word_is(name, "validate")) return LAYER_VALIDATE;
    if (word_is(name, "leaks")) return LAYER_LEAKS;
    return word_is(name, "trace") ? LAYER_TRACE : 0;
}

mc_status layers_parse(const char *text, unsigned *layers)
{
    *layers = 0;
    while (text) {
        word name = word_next(&text, ",; ");
        if (name.length && !layer_named(name))
            return fail(MC_ERROR_INVALID_ARGUMENT,
                        "MC_LAYERS: there is no layer \"%.*s\"; the names are validate, leaks and "
                        "trace",
                        SPELL(name));
        *layers |= layer_named(name);
    }
    return MC_OK;
}

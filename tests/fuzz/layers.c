/* MC_LAYERS, against a regular expression for what it accepts. */
#include "layers/parse.h"

#include <regex.h>

#include "error.h"
#include "fuzz.h"

#define SPACE "[\t-\r]*"
#define ITEM SPACE "(validate|leaks|trace)?" SPACE

static regex_t grammar;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    FUZZ_CHECK(!regcomp(&grammar, "^" ITEM "([,; ]" ITEM ")*$", REG_EXTENDED | REG_ICASE));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    unsigned layers;
    bool refused = layers_parse(text, &layers) == MC_ERROR_INVALID_ARGUMENT;
    FUZZ_CHECK(refused == (regexec(&grammar, text, 0, NULL, 0) != 0));
    if (refused) FUZZ_CHECK(strstr(last_cause(), "MC_LAYERS"));
    free(text);
    return 0;
}

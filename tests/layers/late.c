/* A library that does not depend on the loader, and is linked so that its destructor runs later. */
#include <mc/mc.h>

static void (*last_words)(void);

MC_API void at_very_end(void (*function)(void))
{
    last_words = function;
}

__attribute__((destructor)) static void finalise(void)
{
    if (last_words) last_words();
}

/* The little of the kit that the adapter's NVRTC code calls, so that it runs without a driver. */
#include <stdio.h>
#include <string.h>

#include "kit.h"

static char cause[16384];

void kit_set_cause(const char *format, ...)
{
    char text[sizeof cause]; /* the old cause may be among the values */
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(cause, text, sizeof cause);
}

const char *kit_cause(void)
{
    return cause;
}

void kit_log(mc_log_level level, const char *format, ...)
{
    (void)level;
    (void)format;
}

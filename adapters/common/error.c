/* Messages. The loader keeps them, so that an adapter's thread-local storage stays small. */
#include "table.h"

void kit_set_cause(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    kit_loader->cause(format, values);
    va_end(values);
}

const char *kit_cause(void)
{
    return kit_loader->last_cause();
}

void kit_report(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    kit_loader->report(format, values);
    va_end(values);
}

void kit_log(mc_log_level level, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    kit_loader->log(level, format, values);
    va_end(values);
}

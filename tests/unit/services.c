/* Stands in for the loader, so that parts of the kit run with no adapter. */
#include <stdio.h>
#include <string.h>

#include "table.h"

static char cause[1024];

static void set_cause(const char *format, va_list values)
{
    char text[sizeof cause];
    vsnprintf(text, sizeof text, format, values);
    memcpy(cause, text, sizeof cause);
}

static const char *last_cause(void)
{
    return cause;
}

static void drop_log(mc_log_level level, const char *format, va_list values)
{
    (void)level, (void)format, (void)values;
}

__attribute__((constructor)) static void provide_services(void)
{
    static const mc_loader_services services = {
        .size = sizeof services, .cause = set_cause, .last_cause = last_cause, .log = drop_log};
    kit_loader = &services;
}

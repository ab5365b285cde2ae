#include "host.h"

bool host_is_verbose;

static kit_buffer cause;

const char *text_of(const kit_buffer *buffer)
{
    if (buffer->failed) die("out of memory");
    return buffer->bytes ? buffer->bytes : "";
}

char *format_text(const char *format, ...)
{
    kit_buffer text = {0};
    va_list values;
    va_start(values, format);
    kit_print_values(&text, format, values);
    va_end(values);
    text_of(&text);
    return text.bytes;
}

void list_add(text_list *list, const char *text)
{
    kit_append(list, &text, sizeof text);
    text_of(list);
}

/* The old cause may be among the values. */
static void set_cause(const char *format, va_list values)
{
    kit_buffer text = {0};
    kit_print_values(&text, format, values);
    free(cause.bytes);
    cause = text;
}

static const char *last_cause(void)
{
    return text_of(&cause);
}

/* Only a rehearsal makes public calls. */
static void report(const char *format, va_list values)
{
    kit_buffer call = {0};
    kit_print_values(&call, format, values);
    die("in mc_rehearse: %s: %s", text_of(&call), last_cause());
}

static void log_line(mc_log_level level, const char *format, va_list values)
{
    if (level <= MC_LOG_INFO && host_is_verbose) vwarnx(format, values);
}

static mc_status ignore_device(mc_device *device)
{
    (void)device;
    return MC_OK;
}

static void ignore_note(const char *format, va_list values)
{
    (void)format, (void)values;
}

mc_status host_start(const mc_table *table, mc_status (*add_device)(mc_device *device))
{
    mc_loader_services *services = malloc(sizeof *services); /* the adapter keeps it */
    if (!services) die("out of memory");
    *services = (mc_loader_services){
        .size = sizeof *services,
        .table = table,
        .cause = set_cause,
        .last_cause = last_cause,
        .report = report,
        .log = log_line,
        .add_device = add_device ? add_device : ignore_device,
        .note = ignore_note,
    };
    return table->start(services);
}

/* Lines on stderr, as far as MC_LOG asks for them. */
#ifndef LOADER_LOG_H
#define LOADER_LOG_H

#include "error.h"

void log_line(mc_log_level level, const char *format, ...) PRINTF(2);
void log_line_from(mc_log_level level, const char *format, va_list values);

#endif

/* Which file a process's trace goes to, and writing it without ever harming the program. */
#ifndef LOADER_LAYERS_TRACE_FILE_H
#define LOADER_LAYERS_TRACE_FILE_H

#include <mc/mc.h>

/* Called at load time and in each forked child: a trace written since then is not an old one. */
void trace_file_begin_process(void);

/* Opens the file and writes the header. Fails if MC_TRACE_FILE can never be written. */
mc_status trace_file_open(void);

/* Takes whole lines. A failure is reported on stderr, and ends the trace at its last whole line. */
void trace_file_write(const char *lines, size_t size);

void trace_file_forget_parent(void);

#endif

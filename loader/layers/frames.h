#ifndef LOADER_LAYERS_FRAMES_H
#define LOADER_LAYERS_FRAMES_H

/* Prints a backtrace on stderr, from the loader's caller up to main: each frame's function, its
 * file, and the offset there that addr2line takes. */
void frames_print(void *const *frames, int depth);

#endif

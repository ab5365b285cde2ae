/* PoCL builds a program, and unpacks a binary, in a folder of its cache that all processes share.
 * It replaces a file there by removing it and writing it anew. Of two that start together, one may
 * then find no file, and abort or give a binary that aborts whoever loads it. A file that is there
 * from the start is left alone, so taking turns is enough. */
#ifndef OPENCL_COMPILE_H
#define OPENCL_COMPILE_H

#include "program/turn.h"

/* `number` is a hash of the source or the binary. */
kit_turn opencl_take_pocl_turn(uint64_t number);

#endif

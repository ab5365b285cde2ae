/* The words of MC_LAYERS. */
#ifndef LOADER_LAYERS_PARSE_H
#define LOADER_LAYERS_PARSE_H

#include <mc/mc.h>

enum { LAYER_VALIDATE = 1, LAYER_LEAKS = 2, LAYER_TRACE = 4 };

/* Gives the set of layers that `text`, which may be NULL, names. Changes nothing else. */
mc_status layers_parse(const char *text, unsigned *layers);

#endif

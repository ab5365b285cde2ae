/* Any number of boxes as a grid of cells. Each cell takes the colour that covers most of it, and
 * is as strong as it is full, so the drawing's size depends on the grid alone. */
#ifndef MC_REPLAY_SHADING_H
#define MC_REPLAY_SHADING_H

#include "canvas.h"

enum { COLOUR_COUNT = 6 };

/* In pixels from the map's top left corner. */
typedef struct {
    double left, top, right, bottom;
} box;

typedef struct shading shading;

/* For free(). NULL if the host is out of memory. */
shading *shading_create(void);

/* Takes the same time whatever the box's size. */
void shading_add(shading *self, box shape, int colour);

/* Once, after the last box. */
void shading_draw(shading *self, FILE *file, const char *const colours[COLOUR_COUNT]);

#endif

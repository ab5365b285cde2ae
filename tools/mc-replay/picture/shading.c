#include "shading.h"

#include <stdlib.h>

enum { CELL_WIDTH = 2, COLUMNS = PLOT_WIDTH / CELL_WIDTH, ROWS = MAP_HEIGHT, STRENGTHS = 4 };

struct shading {
    /* Differences, whose sums from the top left corner are the share of each cell that is covered.
     * A corner on the far edge spills into the two extra rows and columns. */
    double cover[ROWS + 2][COLUMNS + 2][COLOUR_COUNT];
    uint8_t shades[ROWS][COLUMNS]; /* 0 for none, else 1 + colour * STRENGTHS + strength */
};

shading *shading_create(void)
{
    return calloc(1, sizeof(shading));
}

/* Covers everything to the right of and below a point. */
static void add_corner(shading *self, double x, double y, int colour, double weight)
{
    x /= CELL_WIDTH;
    int column = (int)x, row = (int)y;
    double across = x - column, down = y - row;
    self->cover[row][column][colour] += weight * (1 - across) * (1 - down);
    self->cover[row][column + 1][colour] += weight * across * (1 - down);
    self->cover[row + 1][column][colour] += weight * (1 - across) * down;
    self->cover[row + 1][column + 1][colour] += weight * across * down;
}

void shading_add(shading *self, box shape, int colour)
{
    add_corner(self, shape.left, shape.top, colour, 1);
    add_corner(self, shape.right, shape.top, colour, -1);
    add_corner(self, shape.left, shape.bottom, colour, -1);
    add_corner(self, shape.right, shape.bottom, colour, 1);
}

/* A cell with next to nothing in it still shows, since one small block can pin a whole page. */
static uint8_t shade_of(const double cover[COLOUR_COUNT])
{
    int most = 0;
    double total = 0;
    for (int colour = 0; colour < COLOUR_COUNT; colour++) {
        total += cover[colour];
        if (cover[colour] > cover[most]) most = colour;
    }
    if (total < 1e-7) return 0;
    int strength = total >= 1 ? STRENGTHS - 1 : (int)(total * STRENGTHS);
    return (uint8_t)(1 + most * STRENGTHS + strength);
}

static void choose_shades(shading *self)
{
    for (int row = 0; row < ROWS; row++) {
        double along_row[COLOUR_COUNT] = {0};
        for (int column = 0; column < COLUMNS; column++) {
            double *cover = self->cover[row][column];
            for (int colour = 0; colour < COLOUR_COUNT; colour++) {
                along_row[colour] += cover[colour];
                cover[colour] =
                    along_row[colour] + (row ? self->cover[row - 1][column][colour] : 0);
            }
            self->shades[row][column] = shade_of(cover);
        }
    }
}

/* Each run of equal cells is a stroke, placed relative to the one before. */
static void draw_runs(const shading *self, FILE *file, int shade)
{
    int pen_row = 0, pen_column = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            if (self->shades[row][column] != shade) continue;
            int start = column;
            while (column < COLUMNS && self->shades[row][column] == shade)
                column++;
            fprintf(file, "m%d %dh%d", start - pen_column, row - pen_row, column - start);
            pen_row = row;
            pen_column = column;
        }
    }
}

void shading_draw(shading *self, FILE *file, const char *const colours[COLOUR_COUNT])
{
    choose_shades(self);
    fprintf(file, "<g transform='scale(%d 1)' fill='none' shape-rendering='crispEdges'>\n",
            CELL_WIDTH);
    for (int shade = 0; shade < COLOUR_COUNT * STRENGTHS; shade++) {
        fprintf(file, "<path stroke='%s' stroke-opacity='%.2f' d='M0 .5",
                colours[shade / STRENGTHS], (shade % STRENGTHS + 1.0) / STRENGTHS);
        draw_runs(self, file, 1 + shade);
        fputs("'/>\n", file);
    }
    fputs("</g>\n", file);
}

/* The picture's layout in pixels, and what its panels share. Every event gets the same width, so a
 * burst of calls is as readable as the hours around it. */
#ifndef MC_REPLAY_CANVAS_H
#define MC_REPLAY_CANVAS_H

#include "../report.h"

enum {
    PLOT_LEFT = 84,
    PLOT_WIDTH = 880,
    PLOT_RIGHT = PLOT_LEFT + PLOT_WIDTH,
    CHART_TOP = 112,
    CHART_HEIGHT = 180,
    MAP_TOP = CHART_TOP + CHART_HEIGHT + 44,
    MAP_HEIGHT = 340,
    MAP_BOTTOM = MAP_TOP + MAP_HEIGHT,
    PICTURE_WIDTH = PLOT_RIGHT + 46,
    PICTURE_HEIGHT = MAP_BOTTOM + 68,
};

#define INK "#1f2933"
#define FAINT_INK "#5f6b76"

typedef struct {
    FILE *file;
    const report *report;
} canvas;

/* A panel whose height stands for `bytes`. */
typedef struct {
    int top, height;
    double bytes;
    bool ruled; /* with grid lines, which a map would show as thin blocks */
} panel;

/* From the plot's left edge to where the event begins. */
double event_offset(const trace *recorded, double event);
double panel_y(const panel *area, double bytes);

/* Writes foreign text as XML character data, shortened to `most` characters. */
void draw_foreign(const canvas *self, const char *text, int most);

/* The panel's title, and its axis of bytes. */
void draw_panel(const canvas *self, const panel *area, const char *title);

/* An entry of the legend above a panel. Entries go from right to left, and each moves `*right`. */
typedef enum { KEY_AREA, KEY_LINE, KEY_DASHES, KEY_MARK } key_shape;
void draw_key(const canvas *self, const panel *area, int *right, key_shape shape,
              const char *colour, const char *label);

/* A small triangle that points down at x, y. */
void draw_mark(const canvas *self, double x, double y, const char *colour);

void draw_chart(const canvas *self);

/* False if the host ran out of memory. */
bool draw_map(const canvas *self);

#endif

#include "canvas.h"

#include <string.h>

double event_offset(const trace *recorded, double event)
{
    return recorded->event_count ? event * PLOT_WIDTH / recorded->event_count : 0;
}

double panel_y(const panel *area, double bytes)
{
    return area->top + area->height * (1 - bytes / area->bytes);
}

void draw_foreign(const canvas *self, const char *text, int most)
{
    for (; *text && most; most--) {
        uint32_t code;
        int length = read_character(text, &code);
        if (!length || !is_printable(code))
            fputs(REPLACEMENT_CHARACTER, self->file);
        else if (code == '<' || code == '>' || code == '&')
            fprintf(self->file, "&#%u;", code);
        else
            fwrite(text, 1, (size_t)length, self->file);
        text += length ? length : 1;
    }
    if (*text) fputs("…", self->file);
}

void draw_panel(const canvas *self, const panel *area, const char *title)
{
    fprintf(self->file, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", PLOT_LEFT,
            area->top - 12, title);
    fprintf(self->file, "<rect x='%d' y='%d' width='%d' height='%d' fill='#f6f8fa'/>\n", PLOT_LEFT,
            area->top, PLOT_WIDTH, area->height);
    uint64_t step = 1;
    while (7 * (double)step < area->bytes)
        step *= 2;
    for (uint64_t tick = 0; (double)tick * (double)step <= area->bytes; tick++) {
        double y = panel_y(area, (double)(tick * step));
        fprintf(self->file,
                "<path d='M%d %.1fH%d' stroke='#d9dee3'/>"
                "<text x='%d' y='%.1f' text-anchor='end' fill='" FAINT_INK "'>%s</text>\n",
                PLOT_LEFT - 4, y, area->ruled ? PLOT_RIGHT : PLOT_LEFT, PLOT_LEFT - 8, y + 4,
                tick ? short_size(tick * step).text : "0");
    }
}

void draw_mark(const canvas *self, double x, double y, const char *colour)
{
    fprintf(self->file, "<path d='M%.1f %.1fl-4 -8h8z' fill='%s'/>\n", x, y, colour);
}

void draw_key(const canvas *self, const panel *area, int *right, key_shape shape,
              const char *colour, const char *label)
{
    /* The viewer chooses the font, so this allows for a wide one. */
    int x = *right - 7 * (int)strlen(label) - 20, y = area->top - 16;
    if (shape == KEY_MARK)
        draw_mark(self, x + 9, y + 4, colour);
    else
        fprintf(self->file, "<path d='M%d %dh14' stroke='%s' stroke-width='%d'%s/>", x, y, colour,
                shape == KEY_AREA ? 11 : 2, shape == KEY_DASHES ? " stroke-dasharray='5 4'" : "");
    fprintf(self->file, "<text x='%d' y='%d'>%s</text>\n", x + 19, y + 4, label);
    *right = x - 12;
}

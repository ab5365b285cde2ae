#include "picture.h"

#include <errno.h>
#include <string.h>

#include "canvas.h"

uint32_t picture_slice_count(const trace *recorded)
{
    if (!recorded->event_count) return 1;
    return recorded->event_count < PLOT_WIDTH ? recorded->event_count : PLOT_WIDTH;
}

static void draw_heading(const canvas *self)
{
    const replay *played = self->report->replay;
    const trace *recorded = played->trace;
    const char *name = basename(self->report->path);
    fputs("<title>Memory over time in ", self->file);
    draw_foreign(self, name, 255);
    fprintf(self->file,
            "</title>\n<rect width='100%%' height='100%%' fill='#fff'/>\n"
            "<text x='%d' y='32' font-size='19' font-weight='bold'>",
            PLOT_LEFT);
    draw_foreign(self, name, 60);
    fprintf(self->file,
            "</text>\n<text x='%d' y='54' font-size='13'>Peak live %s · peak reserved %s · "
            "%s allocations · %s driver calls",
            PLOT_LEFT, short_size(recorded->peak_live_bytes).text,
            short_size(played->peak_reserved_bytes).text, grouped(recorded->allocation_count).text,
            grouped(played->driver_calls).text);
    if (played->refusal_count)
        fprintf(self->file, " · %s refused", grouped(played->refusal_count).text);
    if (recorded->cut_off) fputs(" · cut off", self->file);
    fprintf(self->file, "</text>\n<text x='%d' y='72' fill='" FAINT_INK "'>Replayed on ",
            PLOT_LEFT);
    draw_foreign(self, mc_device_adapter(played->device), 20);
    fputs(", ", self->file);
    draw_foreign(self, mc_device_name(played->device), 90);
    fputs("</text>\n", self->file);
}

/* 1, 2 or 5 times a power of ten. */
static uint64_t tick_step(uint32_t event_count)
{
    static const uint64_t factors[] = {1, 2, 5};
    for (uint64_t power = 1;; power *= 10)
        for (size_t i = 0; i < 3; i++)
            if (8 * factors[i] * power >= event_count) return factors[i] * power;
}

static void draw_time_axis(const canvas *self)
{
    const trace *recorded = self->report->trace;
    bool has_times = false;
    fputs("<g text-anchor='middle' fill='" FAINT_INK "'>\n", self->file);
    for (uint64_t event = 0; event < recorded->event_count;
         event += tick_step(recorded->event_count)) {
        double x = PLOT_LEFT + event_offset(recorded, (double)event);
        figure time = event_time(recorded, (uint32_t)event);
        if (recorded->format == TRACE_EVENT_LOG) time.text[strlen("00:00:00.000")] = '\0';
        has_times = has_times || *time.text;
        fprintf(self->file,
                "<path d='M%.1f %dv4M%.1f %dv4' stroke='" FAINT_INK "'/>"
                "<text x='%.1f' y='%d'>%s</text><text x='%.1f' y='%d' font-size='10'>%s</text>\n",
                x, CHART_TOP + CHART_HEIGHT, x, MAP_BOTTOM, x, MAP_BOTTOM + 18, grouped(event).text,
                x, MAP_BOTTOM + 32, time.text);
    }
    const char *clock =
        recorded->format == TRACE_LIFETIMES ? ", and the trace's step" : ", and the trace's clock";
    fprintf(self->file, "<text x='%d' y='%d' fill='" INK "'>Time: calls so far%s</text>\n</g>\n",
            PLOT_LEFT + PLOT_WIDTH / 2, MAP_BOTTOM + 54, has_times ? clock : "");
}

/* A line through both panels, so that the eye finds the blocks that were live then. */
static void draw_moment(const canvas *self, moment which, const char *label)
{
    const census *live = &self->report->moments[which];
    if (live->event == TRACE_NEVER) return;
    double x = PLOT_LEFT + event_offset(self->report->trace, live->event + 0.5);
    bool on_the_left = x > PLOT_RIGHT - 220;
    for (int dotted = 0; dotted < 2; dotted++)
        fprintf(self->file, "<path d='M%.1f %dv%dM%.1f %dv%d' %s/>\n", x, CHART_TOP, CHART_HEIGHT,
                x, MAP_TOP, MAP_HEIGHT,
                dotted ? "stroke='" INK "' stroke-dasharray='3 3'" : "stroke='#fff'");
    fprintf(self->file, "<text x='%.1f' y='%d' text-anchor='%s'>%s: %s live</text>\n",
            on_the_left ? x - 8 : x + 8, CHART_TOP + 14, on_the_left ? "end" : "start", label,
            short_size(live->bytes).text);
}

/* The replay has to allocate these blocks first, but the program had them all along. */
static void veil_inherited(const canvas *self)
{
    const trace *recorded = self->report->trace;
    if (!recorded->inherited_count) return;
    double width = event_offset(recorded, recorded->inherited_count);
    fprintf(self->file,
            "<path d='M%d %dh%.1fv%dH%dzM%d %dh%.1fv%dH%dz' fill='#dde2e7' opacity='.75'/>\n",
            PLOT_LEFT, CHART_TOP, width, CHART_HEIGHT, PLOT_LEFT, PLOT_LEFT, MAP_TOP, width,
            MAP_HEIGHT, PLOT_LEFT);
    if (width >= 14)
        fprintf(self->file,
                "<text transform='translate(%.1f %d) rotate(-90)' text-anchor='end'>"
                "before the recording</text>\n",
                PLOT_LEFT + width / 2 + 4, MAP_TOP + 8);
}

bool picture_save(const report *found, const char *path)
{
    canvas self = {fopen(path, "we"), found};
    if (!self.file) return false;
    fprintf(self.file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' fill='" INK "'>\n",
            PICTURE_WIDTH, PICTURE_HEIGHT, PICTURE_WIDTH, PICTURE_HEIGHT);
    draw_heading(&self);
    draw_chart(&self);
    bool drawn = draw_map(&self);
    draw_time_axis(&self);
    veil_inherited(&self);
    if (found->replay->refusal_count)
        draw_moment(&self, AT_REFUSAL, "first refusal");
    else
        draw_moment(&self, AT_PEAK, "peak");
    fputs("</svg>\n", self.file);
    bool written = !ferror(self.file);
    written = fclose(self.file) == 0 && written;
    if (!drawn) errno = ENOMEM;
    return drawn && written;
}

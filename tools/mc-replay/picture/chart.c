/* The upper panel. A slice may hold thousands of events, so it shows their least and their most. */
#include "../options.h"
#include "canvas.h"

#define ALWAYS_LIVE "#5b8fc7"
#define SOMETIMES_LIVE "#a9c8e8"
#define RESERVED "#d9730d"
#define REFUSED "#c81e1e"
#define FAILED "#7b2d8e"

typedef struct {
    uint64_t least[PLOT_WIDTH], most[PLOT_WIDTH];
    bool refused[PLOT_WIDTH], failed[PLOT_WIDTH];
} slices;

static void measure(const replay *played, slices *out)
{
    uint64_t live = 0;
    for (uint32_t slice = 0, i = 0; slice < played->slice_count; slice++) {
        uint32_t first = i;
        for (uint32_t end = replay_slice_start(played, slice + 1); i < end; i++) {
            const trace_event *event = &played->trace->events[i];
            live += replay_change(played, event);
            if (i == first || live < out->least[slice]) out->least[slice] = live;
            if (live > out->most[slice]) out->most[slice] = live;
            out->failed[slice] |= event->action == TRACE_FAILURE;
            out->refused[slice] |=
                event->action == TRACE_ALLOCATE && !played->addresses[event->block];
        }
    }
}

static double slice_x(const replay *played, uint32_t slice)
{
    return PLOT_LEFT + event_offset(played->trace, replay_slice_start(played, slice));
}

static void draw_steps(const canvas *self, const panel *area, const uint64_t *bytes, bool filled,
                       const char *colour)
{
    const replay *played = self->report->replay;
    fprintf(self->file, "<path d='M%d %.1f", PLOT_LEFT, panel_y(area, 0));
    for (uint32_t slice = 0; slice < played->slice_count; slice++)
        if (slice + 1 == played->slice_count || bytes[slice] != bytes[slice + 1])
            fprintf(self->file, "V%.1fH%.1f", panel_y(area, (double)bytes[slice]),
                    slice_x(played, slice + 1));
    if (filled)
        fprintf(self->file, "V%.1fz' fill='%s'/>\n", panel_y(area, 0), colour);
    else
        fprintf(self->file, "' fill='none' stroke='%s' stroke-width='1.8'/>\n", colour);
}

static void draw_marks(const canvas *self, const bool *marked, int y, const char *colour)
{
    const replay *played = self->report->replay;
    for (uint32_t slice = 0; slice < played->slice_count; slice++)
        if (marked[slice])
            draw_mark(self, (slice_x(played, slice) + slice_x(played, slice + 1)) / 2, y, colour);
}

static void draw_legend(const canvas *self, const panel *area, bool shows_limit)
{
    const replay *played = self->report->replay;
    int right = PLOT_RIGHT;
    if (played->refusal_count) draw_key(self, area, &right, KEY_MARK, REFUSED, "refused");
    if (played->trace->failure_count)
        draw_key(self, area, &right, KEY_MARK, FAILED, "failed in the trace");
    if (shows_limit) draw_key(self, area, &right, KEY_DASHES, REFUSED, "limit");
    draw_key(self, area, &right, KEY_LINE, RESERVED, "reserved");
    if (played->slice_count < played->trace->event_count)
        draw_key(self, area, &right, KEY_AREA, SOMETIMES_LIVE, "briefly live");
    draw_key(self, area, &right, KEY_AREA, ALWAYS_LIVE, "live");
}

void draw_chart(const canvas *self)
{
    const replay *played = self->report->replay;
    slices measured = {0};
    measure(played, &measured);

    /* A limit that is far off would flatten the rest. */
    uint64_t highest = played->peak_reserved_bytes;
    bool shows_limit =
        played->limit != NO_LIMIT &&
        (played->limit / 2 <= highest || played->limit <= played->trace->peak_live_bytes);
    if (shows_limit && played->limit > highest) highest = played->limit;
    panel area = {CHART_TOP, CHART_HEIGHT, 1.2 * (double)highest + 1, true};

    draw_panel(self, &area, "Memory");
    draw_steps(self, &area, measured.most, true, SOMETIMES_LIVE);
    draw_steps(self, &area, measured.least, true, ALWAYS_LIVE);
    draw_steps(self, &area, played->slice_reserved, false, RESERVED);
    if (shows_limit)
        fprintf(self->file,
                "<path d='M%d %.1fH%d' stroke='" REFUSED
                "' stroke-width='1.5' stroke-dasharray='5 4'/>\n",
                PLOT_LEFT, panel_y(&area, (double)played->limit), PLOT_RIGHT);
    draw_marks(self, measured.failed, CHART_TOP + 26, FAILED);
    draw_marks(self, measured.refused, CHART_TOP + 30, REFUSED);
    draw_legend(self, &area, shows_limit);
}

/* The lower panel: each block as a box, from its allocation to its free and across its addresses.
 * The most visible ones are shapes of their own, with a tooltip. The rest are shaded. */
#include <stdlib.h>

#include "../progress.h"
#include "ranges.h"
#include "shading.h"

enum { MAX_SHAPES = 1500, AREA_CLASSES = 20 };

/* Ordered by lightness, so that they read without colour vision too. */
static const char *const colours[COLOUR_COUNT] = {"#e9b824", "#7cc255", "#23a58a",
                                                  "#2b7a9b", "#414c94", "#4a1a63"};

typedef struct {
    const canvas *canvas;
    const replay *replay;
    address_ranges used;
    panel area;
    int first_bits, step_bits; /* colour c is for sizes below 2^(first_bits + c * step_bits) */
} address_map;

static int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* Spreads the colours over the sizes that hold nearly all of the map's area. */
static void choose_colours(address_map *self)
{
    const trace *recorded = self->replay->trace;
    double areas[65] = {0}, total = 0;
    for (uint32_t i = 0; i < recorded->block_count; i++) {
        const trace_block *block = &recorded->blocks[i];
        if (!self->replay->addresses[i]) continue;
        uint32_t end = block->died == TRACE_NEVER ? recorded->event_count : block->died;
        double area = (double)block->size * (end - block->born);
        areas[bit_length(block->size)] += area;
        total += area;
    }
    int least = 1, most = 50;
    while (most > 1 && areas[most] <= total / 100)
        most--;
    while (least < most && areas[least] <= total / 100)
        least++;
    self->step_bits = (most - least) / COLOUR_COUNT + 1;
    self->first_bits = most - 1 - (COLOUR_COUNT - 2) * self->step_bits;
    if (self->first_bits < 1) self->first_bits = 1;
}

static int colour_of(const address_map *self, uint64_t size)
{
    int colour = 0;
    while (colour < COLOUR_COUNT - 1 && size >> (self->first_bits + colour * self->step_bits))
        colour++;
    return colour;
}

static box box_of(const address_map *self, uint32_t index)
{
    const trace *recorded = self->replay->trace;
    const trace_block *block = &recorded->blocks[index];
    uint64_t offset = ranges_offset(&self->used, self->replay->addresses[index]);
    return (box){event_offset(recorded, block->born),
                 panel_y(&self->area, (double)(offset + block->size)) - MAP_TOP,
                 block->died == TRACE_NEVER ? PLOT_WIDTH : event_offset(recorded, block->died),
                 panel_y(&self->area, (double)offset) - MAP_TOP};
}

/* The bits of its area; 0 if it is too thin for an outline. */
static int area_class(box shape)
{
    double width = shape.right - shape.left, height = shape.bottom - shape.top;
    return width < 2 || height < 2 ? 0 : bit_length((uint64_t)(width * height));
}

static int least_class_of_shapes(const address_map *self)
{
    uint32_t counts[AREA_CLASSES] = {0};
    for (uint32_t i = 0; i < self->replay->trace->block_count; i++)
        if (self->replay->addresses[i]) counts[area_class(box_of(self, i))]++;
    int least = AREA_CLASSES;
    for (uint32_t shapes = 0; least > 1 && shapes + counts[least - 1] <= MAX_SHAPES;)
        shapes += counts[--least];
    return least;
}

static void draw_block(const address_map *self, const trace_block *block, box shape)
{
    const trace *recorded = self->replay->trace;
    FILE *file = self->canvas->file;
    figure room;
    fprintf(file, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'><title>%s, ",
            shape.left, shape.top, shape.right - shape.left, shape.bottom - shape.top,
            colours[colour_of(self, block->size)], short_size(block->size).text);
    draw_foreign(self->canvas, block_name(recorded, block, &room), 40);
    uint32_t line = recorded->events[block->born].line;
    if (line) fprintf(file, ", line %u", line);
    fputs("</title></rect>\n", file);
}

static void draw_blocks(const address_map *self, shading *rest)
{
    const trace *recorded = self->replay->trace;
    FILE *file = self->canvas->file;
    int least_class = least_class_of_shapes(self);
    fprintf(file, "<g transform='translate(%d %d)'>\n<g stroke='#fff' stroke-width='.4'>\n",
            PLOT_LEFT, MAP_TOP);
    progress_start("Drawing", recorded->block_count);
    for (uint32_t i = 0; i < recorded->block_count; i++) {
        if (i % 65536 == 0) progress_show(i);
        if (!self->replay->addresses[i]) continue;
        box shape = box_of(self, i);
        if (area_class(shape) >= least_class)
            draw_block(self, &recorded->blocks[i], shape);
        else
            shading_add(rest, shape, colour_of(self, recorded->blocks[i].size));
    }
    fputs("</g>\n", file);
    shading_draw(rest, file, colours);
    fputs("</g>\n", file);
}

static void draw_legend(const address_map *self)
{
    int right = PLOT_RIGHT;
    for (int colour = COLOUR_COUNT - 1; colour >= 0; colour--) {
        int bits = self->first_bits + (colour ? colour - 1 : 0) * self->step_bits;
        char label[48];
        snprintf(label, sizeof label, colour ? "%s+" : "under %s",
                 short_size((uint64_t)1 << bits).text);
        draw_key(self->canvas, &self->area, &right, KEY_AREA, colours[colour], label);
    }
}

bool draw_map(const canvas *self)
{
    address_map map = {.canvas = self, .replay = self->report->replay};
    shading *rest = shading_create();
    bool ready = rest && ranges_collect(&map.used, map.replay);
    if (ready) {
        map.area = (panel){MAP_TOP, MAP_HEIGHT, map.used.bytes ? (double)map.used.bytes : 1, false};
        choose_colours(&map);
        draw_panel(self, &map.area, "Address map, by block size");
        draw_blocks(&map, rest);
        if (map.used.bytes) draw_legend(&map);
    }
    free(map.used.ranges);
    free(rest);
    return ready;
}

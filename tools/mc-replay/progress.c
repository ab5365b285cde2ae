#include "progress.h"

#include <time.h>
#include <unistd.h>

#include "common/text.h"

enum { LINE_WIDTH = 40 };

static struct {
    bool on_terminal, shown;
    double due;
    const char *stage;
    uint64_t total;
} line;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_start(const char *stage, uint64_t total)
{
    if (!line.stage) {
        line.on_terminal = isatty(STDERR_FILENO);
        line.due = seconds_now() + 0.5;
    }
    line.stage = stage;
    line.total = total;
}

void progress_show(uint64_t done)
{
    if (!line.on_terminal || seconds_now() < line.due) return;
    char text[LINE_WIDTH + 1];
    if (done <= line.total && line.total)
        snprintf(text, sizeof text, "%s: %.0f%%", line.stage,
                 100 * (double)done / (double)line.total);
    else
        snprintf(text, sizeof text, "%s: %s", line.stage, short_size(done).text);
    fprintf(stderr, "\r%-*s", LINE_WIDTH, text);
    line.shown = true;
    line.due = seconds_now() + 0.1;
}

void progress_end(void)
{
    if (line.shown) fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    line.shown = false;
}

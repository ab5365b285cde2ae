#include "scratch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "files.h"

char scratch[PATH_MAX];

void open_scratch_like(const char *pattern)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", pattern);
    insist(mkdtemp(path) && realpath(path, scratch), "make", pattern);
}

void open_scratch(void)
{
    open_scratch_like("/tmp/mc-test-XXXXXX");
}

void enter_scratch(void)
{
    open_scratch();
    insist(chdir(scratch) == 0, "enter", scratch);
}

void close_scratch(void)
{
    remove_tree(scratch);
}

const char *in_scratch(const char *format)
{
    static char text[PATH_MAX];
    snprintf(text, sizeof text, format, scratch);
    return text;
}

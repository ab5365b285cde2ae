#include "scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

char scratch[] = "/tmp/mc-test-XXXXXX";

void open_scratch(void)
{
    cr_assert_not_null(mkdtemp(scratch));
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void close_scratch(void)
{
    nftw(scratch, remove_file, 4, FTW_DEPTH | FTW_PHYS);
}

const char *in_scratch(const char *format)
{
    static char text[200];
    snprintf(text, sizeof text, format, scratch);
    return text;
}

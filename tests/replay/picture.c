/* The SVG, as an XML parser sees it. */
#include <stdlib.h>

#include "support.h"

TestSuite(picture, .init = enter_scratch, .fini = close_scratch);

static const char *query(const char *xpath)
{
    const outcome *result = RUN("xmllint", "--xpath", xpath, "t.svg");
    cr_assert_eq(result->status, 0, "%s", result->errors);
    return result->output;
}

static double number(const char *xpath)
{
    return strtod(query(xpath), NULL);
}

#define BLOCK(id) "//*[local-name()='rect'][contains(., ', " id ",')]"

Test(picture, boxes_follow_time_and_size)
{
    write_file("t.csv", LIFETIMES_HEADER "long,0,9,6291456\nshort,1,2,2097152\n");
    cr_assert_eq(REPLAY("--svg", "t.svg", "t.csv")->status, 0);
    CONTAINS(query("string(/)"), "Peak live 8 MiB");
    cr_assert_float_eq(number(BLOCK("long") "/@width div " BLOCK("short") "/@width"), 3, 0.01);
    cr_assert_float_eq(number(BLOCK("long") "/@height div " BLOCK("short") "/@height"), 3, 0.01);
    cr_assert_float_eq(number(BLOCK("short") "/@x div " BLOCK("short") "/@width"), 1, 0.01);
}

Test(picture, foreign_text_stays_text)
{
    const char *name = "<b>&amp;'\xff.csv";
    write_file(name, LIFETIMES_HEADER "\"<script>\"\"]]>\1\xef\xbf\xbf\",0,1,4096\n");
    const outcome *result = REPLAY("--json", "--svg", "t.svg", name);
    cr_assert_str_eq(TEXT(result, "trace"), "<b>&amp;'\uFFFD.csv");
    cr_assert_str_eq(TEXT(result, "at_peak.largest.0.name"), "<script>\"]]>\1\xef\xbf\xbf");
    const char *text = query("string(/)");
    CONTAINS(text, "<b>&amp;'\uFFFD.csv");
    CONTAINS(text, "<script>\"]]>\uFFFD\uFFFD");
}

Test(picture, of_nothing_and_of_nothing_but_refusals)
{
    write_file("t.csv", LOG_HEADER);
    cr_assert_eq(REPLAY("--svg", "t.svg", "t.csv")->status, 0);
    cr_assert_null(strstr(file_text("t.svg"), "nan"));
    CONTAINS(query("string(/)"), "0 allocations");
    write_file("t.csv", LIFETIMES_HEADER "a,0,1,4096\n");
    cr_assert_eq(REPLAY("--limit", "0", "--svg", "t.svg", "t.csv")->status, 1);
    CONTAINS(query("string(/)"), "1 refused");
}

Test(picture, stays_small_at_100000_allocations)
{
    FILE *file = fopen("t.csv", "we");
    fputs(LIFETIMES_HEADER, file);
    for (long i = 0; i < 100000; i++)
        fprintf(file, "%ld,%ld,%ld,%ld\n", i, i, i + 1 + random() % 1000, 256L << random() % 12);
    fclose(file);
    cr_assert_eq(REPLAY("--svg", "t.svg", "t.csv")->status, 0);
    cr_assert_lt(strlen(file_text("t.svg")), 2000000);
    cr_assert_gt(number("count(//*[@stroke-opacity][string-length(@d) > 100])"), 3);
}

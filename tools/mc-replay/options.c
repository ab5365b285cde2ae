#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mc/mc.h>

#include "common/text.h"
#include "progress.h"

enum { MAX_TOP = 1000000 };

static const char help[] =
    "Usage: mc-replay [OPTION]... TRACE\n"
    "Replays recorded allocations on a pool, and reports what held the memory.\n"
    "TRACE is an RMM event log, as MC_LAYERS=trace writes it, or a MiniMalloc\n"
    "lifetimes file; - is the standard input.\n"
    "\n"
    "  -l, --limit SIZE   let the pool reserve at most SIZE: bytes, 512MiB, 1.5GiB,\n"
    "                     8GB, or 105% of the trace's peak\n"
    "  -d, --device TERM  replay on this device, such as native_cpu or cuda:1;\n"
    "                     the default follows MC_ADAPTERS\n"
    "  -n, --top COUNT    list this many sizes and blocks (5)\n"
    "  -j, --json         print JSON\n"
    "  -s, --svg FILE     draw memory and addresses over time\n"
    "  -h, --help         print this help\n"
    "  -V, --version      print the version\n"
    "\n"
    "Exits with 0 if the pool served every request, 1 if it refused some, 2 on wrong\n"
    "usage, 3 if the trace cannot be read, and 4 if the device, host or output fails.\n";

int complain(int status, const char *subject, const char *message)
{
    progress_end();
    fputs("mc-replay: ", stderr);
    if (subject) print_foreign(stderr, subject);
    print_line(stderr, subject ? ": " : "", message);
    return status;
}

/* K and KiB are 1024, as for ls and dd, and kB is 1000. Gives 0 for any other word. */
static long double unit_bytes(const char *unit)
{
    static const char prefixes[] = "kmgtp";
    if (!*unit || strcasecmp(unit, "B") == 0) return 1;
    const char *prefix = strchr(prefixes, *unit++ | 0x20);
    bool decimal = strcasecmp(unit, "B") == 0;
    if (!prefix || (*unit && !decimal && strcasecmp(unit, "iB") != 0 && strcasecmp(unit, "i") != 0))
        return 0;
    long double bytes = 1;
    for (const char *each = prefixes; each <= prefix; each++)
        bytes *= decimal ? 1000 : 1024;
    return bytes;
}

static bool read_limit(options *self, const char *text)
{
    char *unit;
    self->limit = strtold(text, &unit);
    size_t length = (size_t)(unit - text);
    if (!length || length != strspn(text, "0123456789.")) return false;
    unit += *unit == ' ';
    self->limit_is_percent = strcmp(unit, "%") == 0;
    long double scale = self->limit_is_percent ? 1 : unit_bytes(unit);
    bool splits_bytes = !self->limit_is_percent && scale == 1 && memchr(text, '.', length);
    self->limit *= scale;
    return scale > 0 && !splits_bytes && self->limit < (long double)NO_LIMIT;
}

uint64_t options_limit_bytes(const options *self, uint64_t peak_live_bytes)
{
    long double bytes = self->limit;
    if (self->limit_is_percent) bytes = bytes * peak_live_bytes / 100;
    return bytes < 0 || bytes >= (long double)NO_LIMIT ? NO_LIMIT : (uint64_t)(bytes + 0.5L);
}

static bool read_top(options *self, const char *text)
{
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    self->top = (uint32_t)count;
    return end > text && !*end && count <= MAX_TOP;
}

static bool would_overwrite_trace(const options *self)
{
    struct stat input, output;
    if (!self->svg || stat(self->svg, &output) != 0) return false;
    int failed = strcmp(self->path, "-") ? stat(self->path, &input) : fstat(STDIN_FILENO, &input);
    return !failed && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

static int read_option(options *self, int letter)
{
    switch (letter) {
    case 'l':
        if (read_limit(self, optarg)) return GO_ON;
        return complain(EXIT_USAGE, optarg, "a limit is a size such as 4096, 1.5GiB, 8GB or 105%");
    case 'n':
        if (read_top(self, optarg)) return GO_ON;
        return complain(EXIT_USAGE, optarg, "--top takes a count from 0 to 1000000");
    case 'd':
        self->device = optarg;
        return GO_ON;
    case 's':
        self->svg = optarg;
        return GO_ON;
    case 'j':
        self->json = true;
        return GO_ON;
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    case 'V':
        printf("mc-replay (mc-runtime) %s\n", mc_version());
        return EXIT_SUCCESS;
    default:
        return complain(EXIT_USAGE, NULL, "try --help");
    }
}

int options_read(options *self, int argc, char **argv)
{
    static const struct option known[] = {
        {"limit", required_argument, NULL, 'l'}, {"device", required_argument, NULL, 'd'},
        {"top", required_argument, NULL, 'n'},   {"json", no_argument, NULL, 'j'},
        {"svg", required_argument, NULL, 's'},   {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},     {0}};
    *self = (options){.top = 5, .limit = -1};
    for (int letter; (letter = getopt_long(argc, argv, "l:d:n:js:hV", known, NULL)) != -1;) {
        int status = read_option(self, letter);
        if (status != GO_ON) return status;
    }
    if (optind != argc - 1) return complain(EXIT_USAGE, NULL, "it takes one trace; try --help");
    self->path = argv[optind];
    if (would_overwrite_trace(self))
        return complain(EXIT_USAGE, self->svg, "the picture would overwrite the trace");
#ifndef HAVE_JSON
    if (self->json)
        return complain(EXIT_USAGE, NULL, "--json needs cJSON, which this build was made without");
#endif
    return GO_ON;
}

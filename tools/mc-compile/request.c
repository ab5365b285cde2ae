#include "request.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

#define refuse(...) errx(EXIT_USAGE, __VA_ARGS__)

static const char usage[] =
    "Usage: mc-compile [OPTION]... -o FILE [SOURCE]\n"
    "Builds kernels and device-wide algorithms into an image for mc_program_load.\n\n"
    "  -o, --output=FILE         where the image goes\n"
    "  -t, --target=TARGET       native_cpu[:portable|:avx2|:avx512], cuda[:sm_N|:compute_N] or\n"
    "                            source; may be repeated (default: all that can be built here)\n"
    "  -a, --algorithms=LIBRARY  a shared library that defines mc_rehearse\n"
    "  -D NAME[=VALUE]           a macro for SOURCE\n"
    "  -I FOLDER                 a folder with files that SOURCE includes\n"
    "  -X, --option=ADAPTER=WORD an option for one adapter's compiler, for SOURCE\n"
    "  -s, --symbol=NAME         write C that defines NAME and NAME_size\n"
    "  -d, --depfile=FILE        write the image's inputs as a rule for make\n"
    "  -v, --verbose             print each step, and the compilers' warnings\n"
    "  -h, --help                print this\n"
    "  -V, --version             print the version\n";

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},     {"target", required_argument, NULL, 't'},
    {"algorithms", required_argument, NULL, 'a'}, {"option", required_argument, NULL, 'X'},
    {"symbol", required_argument, NULL, 's'},     {"depfile", required_argument, NULL, 'd'},
    {"verbose", no_argument, NULL, 'v'},          {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},          {0},
};

/* All targets share one reading of the signatures, so they share the macros and folders too. */
static const char *checked_option(const char *option)
{
    if (fnmatch("[!=-]*=?*", option, 0) != 0)
        refuse("the option %s needs the form ADAPTER=WORD", option);
    if (fnmatch("=-[DUI]*", strchr(option, '='), 0) == 0)
        refuse("%s: macros and folders are the same for all adapters; use -D or -I", option);
    return option;
}

static const char *checked_symbol(const char *symbol)
{
    if (fnmatch("[A-Za-z_]*([A-Za-z0-9_])", symbol, FNM_EXTMATCH) != 0)
        refuse("the symbol \"%s\" is no name in C", symbol);
    return symbol;
}

static void apply(int letter, request *asked)
{
    if (letter == 'o') asked->output = optarg;
    if (letter == 'a') asked->algorithms = optarg;
    if (letter == 'd') asked->depfile = optarg;
    if (letter == 's') asked->symbol = checked_symbol(optarg);
    if (letter == 't') list_add(&asked->targets, optarg);
    if (letter == 'D') list_add(&asked->definitions, optarg);
    if (letter == 'I') list_add(&asked->folders, optarg);
    if (letter == 'X') list_add(&asked->options, checked_option(optarg));
    if (letter == 'v') host_is_verbose = true;
    if (letter == 'h') exit(fputs(usage, stdout) < 0);
    if (letter == 'V') exit(printf("mc-compile %s\n", mc_version()) < 0);
    if (letter == '?') refuse("see mc-compile --help");
}

void request_read(int argc, char **argv, request *asked)
{
    for (int letter;
         (letter = getopt_long(argc, argv, "o:t:a:D:I:X:s:d:vhV", long_options, NULL)) >= 0;)
        apply(letter, asked);
    if (argc - optind > 1) refuse("an image has one source, which may include others");
    asked->source = argv[optind];
    if (!asked->source && !asked->algorithms)
        refuse("give a source, --algorithms or both; see mc-compile --help");
    if (!asked->output) refuse("give the image's file with -o");
}

static void add_word(kit_buffer *text, const char *prefix, const char *word)
{
    kit_print(text, "%s\"%s", text->size ? " " : "", prefix);
    for (; *word; word++)
        kit_print(text, "%s%c", strchr("\"\\", *word) ? "\\" : "", *word);
    kit_print(text, "\"");
}

char *request_options(const request *asked, const char *adapter)
{
    kit_buffer text = {0};
    kit_append(&text, "", 0);
    for (size_t i = 0; i < list_count(&asked->definitions); i++)
        add_word(&text, "-D", list_at(&asked->definitions, i));
    size_t length = strlen(adapter);
    for (size_t i = 0; i < list_count(&asked->options); i++) {
        const char *option = list_at(&asked->options, i);
        if (strncmp(option, adapter, length) == 0 && option[length] == '=')
            add_word(&text, "", option + length + 1);
    }
    text_of(&text);
    return text.bytes;
}

/* mc-info: the adapters and devices that a program would find here, and why it would miss others.
 */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "facts.h"

enum { EXIT_USAGE = 2 };

static const char help[] =
    "Usage: mc-info [--json]\n"
    "Lists mc-runtime's adapters, found or refused, and their devices and capabilities.\n"
    "\n"
    "  -j, --json     print JSON\n"
    "  -h, --help     print this help\n"
    "  -V, --version  print the version\n"
    "\n"
    "Environment:\n"
    "  MC_ADAPTERS      adapters and devices in order of preference, such as\n"
    "                   native_cpu, cuda:0,1;opencl:gpu or !cuda\n"
    "  MC_ADAPTER_PATH  further directories with adapters, separated by colons\n"
    "  MC_LOG           error, info or debug\n"
    "\n"
    "Exits with 0 if there is a device, 1 if there is none, and 2 on wrong usage.\n";

static int complain(int status, const char *message)
{
    fprintf(stderr, "mc-info: %s\n", message);
    return status;
}

static int show_text(const facts *found)
{
    print_text(found);
    return EXIT_SUCCESS;
}

static int show_json(const facts *found)
{
#ifdef HAVE_JSON
    return print_json(found) ? EXIT_SUCCESS : complain(EXIT_FAILURE, "the host is out of memory");
#else
    (void)found;
    return complain(EXIT_USAGE, "--json needs cJSON, which this build was made without");
#endif
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    int (*show)(const facts *) = show_text;
    for (int option; (option = getopt_long(argc, argv, "jhV", options, NULL)) != -1;) {
        switch (option) {
        case 'j':
            show = show_json;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        case 'V':
            printf("mc-info (mc-runtime) %s\n", mc_version());
            return EXIT_SUCCESS;
        default:
            return complain(EXIT_USAGE, "try --help");
        }
    }
    if (optind < argc) return complain(EXIT_USAGE, "it takes no arguments; try --help");

    facts found;
    facts_gather(&found);
    int status = show(&found);
    if (status == EXIT_SUCCESS && found.error) status = EXIT_FAILURE;
    facts_release(&found);
    return status;
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_FAILURE, "the output could not be written");
    return status;
}

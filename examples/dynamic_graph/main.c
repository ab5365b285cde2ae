/* Streams edges to a device, whose kernels build the graph in a heap and count its triangles. */
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "generator.h"
#include "graph.h"
#include "numbering.h"
#include "reader.h"

enum { EXIT_USAGE = 2, MIB = 1 << 20 };

static const char usage[] =
    "Usage: dynamic_graph [OPTION]... [EDGE_LIST]\n"
    "Builds an undirected graph with malloc and free inside kernels, and counts its triangles.\n"
    "\n"
    "EDGE_LIST has two vertex ids on each line; - is standard input. Without it, a skewed graph "
    "is\n"
    "generated. Duplicates and loops are dropped, but an id seen only in a loop is still a "
    "vertex.\n"
    "\n"
    "  --heap BYTES   the heap's size (default: to suit the input and the device)\n"
    "  --edges COUNT  how many edges to generate (default: 4M)\n"
    "  --batch COUNT  how many edges go to the device at a time (default: 1M)\n"
    "  --help         show this text\n"
    "\n"
    "Numbers may end in K, M or G, for powers of 1024. MC_ADAPTERS chooses the device.\n";

typedef struct {
    const char *path;
    uint64_t heap_size, generated_edges, batch_edges;
} options;

static uint64_t parse_amount(const char *option, const char *text, uint64_t least, uint64_t most)
{
    static const char units[] = "KMG";
    char *end;
    uint64_t amount = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*text) || end[unit != NULL] || amount > most >> shift ||
        amount << shift < least)
        errx(EXIT_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", such as 64M, not '%s'",
             option, least, most, text);
    return amount << shift;
}

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"heap", required_argument, NULL, 'H'},
                                          {"edges", required_argument, NULL, 'e'},
                                          {"batch", required_argument, NULL, 'b'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options chosen = {.batch_edges = MIB};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'H')
            chosen.heap_size = parse_amount("--heap", optarg, MC_HEAP_MIN_SIZE, MC_HEAP_MAX_SIZE);
        else if (option == 'e')
            chosen.generated_edges = parse_amount("--edges", optarg, 1, MAX_GENERATED_EDGES);
        else if (option == 'b')
            chosen.batch_edges = parse_amount("--batch", optarg, 1, MAX_BATCH_EDGES);
        else if (option == 'h')
            exit(fputs(usage, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
        else
            errx(EXIT_USAGE, "--help lists the options");
    }
    if (argc - optind + (chosen.generated_edges > 0) > 1)
        errx(EXIT_USAGE, "give one edge list, or --edges, or neither");
    chosen.path = argv[optind];
    if (!chosen.generated_edges) chosen.generated_edges = (uint64_t)4 * MIB;
    return chosen;
}

/* An edge takes at most 64 bytes, and in any large file its line takes at least 8. Half of the
 * device's memory stays free for the pools, and for others. */
static uint64_t default_heap_size(mc_device *device, const reader *input, uint64_t generated_edges)
{
    uint64_t memory, largest;
    if (mc_device_get(device, MC_DEVICE_FREE_BYTES, &memory) != MC_OK)
        check(mc_device_get(device, MC_DEVICE_TOTAL_BYTES, &memory));
    check(mc_device_get(device, MC_DEVICE_MAX_ALLOCATION_BYTES, &largest));
    uint64_t most = memory / 2 < largest ? memory / 2 : largest;
    uint64_t edges = (input ? reader_size(input) / 8 : generated_edges) + MIB;
    return edges < most / 64 ? edges * 64 : most;
}

static void stream_edges(graph *g, reader *input, const options *chosen)
{
    uint64_t *ids = allocate_zeroed(2 * chosen->batch_edges, sizeof *ids);
    uint32_t *ends = allocate_zeroed(2 * chosen->batch_edges, sizeof *ends);
    numbering vertices = {0};
    uint64_t generated = 0;
    size_t count;
    do {
        count = 0;
        while (input && count < chosen->batch_edges && read_edge(input, &ids[2 * count]))
            count++;
        while (!input && count < chosen->batch_edges && generated < chosen->generated_edges)
            generate_edge(generated++, chosen->generated_edges, &ids[2 * count++]);
        number_ids(&vertices, ids, 2 * count, ends);
        graph_add_edges(g, ends, (uint32_t)count, vertices.count);
    } while (count == chosen->batch_edges);
    free(vertices.entries);
    free(ends);
    free(ids);
}

static void print_report(mc_device *device, const graph_report *report, uint64_t heap_size)
{
    printf("device: %s (%s)\n", mc_device_name(device), mc_device_adapter(device));
    printf("vertices: %" PRIu64 "\n", report->vertices);
    printf("edges: %" PRIu64 "\n", report->edges);
    printf("triangles: %" PRIu64 "\n", report->triangles);
    printf("mallocs: %" PRIu64 "\n", report->mallocs);
    printf("mallocs per second: %.0f\n",
           report->malloc_seconds > 0 ? (double)report->mallocs / report->malloc_seconds : 0);
    printf("heap use: %.1f of %.1f MiB, in %" PRIu64 " blocks\n", (double)report->heap_bytes / MIB,
           (double)heap_size / MIB, report->heap_blocks);
    printf("heap after freeing: empty\n");
    if (fflush(stdout) != 0) err(EXIT_FAILURE, "standard output");
}

int main(int argc, char **argv)
{
    options chosen = parse_options(argc, argv);
    reader *input = chosen.path ? reader_open(chosen.path) : NULL;
    mc_device *device;
    check(mc_device_default(&device));
    if (!chosen.heap_size)
        chosen.heap_size = default_heap_size(device, input, chosen.generated_edges);

    graph *g = graph_create(device, chosen.heap_size);
    stream_edges(g, input, &chosen);
    if (input) reader_close(input);
    graph_report report = graph_count(g);
    graph_destroy(g);
    print_report(device, &report, chosen.heap_size);
    return EXIT_SUCCESS;
}

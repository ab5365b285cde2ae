/* Graphs whose counts follow from their shape, or from an adjacency matrix. */
#include <stdlib.h>
#include <string.h>

#include "generator.h"
#include "job.h"

static FILE *complete_graph(int vertices, int repeats)
{
    FILE *file = FILE_OF("");
    while (repeats--)
        for (int u = 0; u < vertices; u++)
            for (int v = 0; v < vertices; v++)
                fprintf(file, "%d %d\n", u, v);
    return file;
}

Test(graphs, a_complete_graph_with_loops_and_both_directions)
{
    counts expected = {60, 60 * 59 / 2, 60 * 59 * 58 / 6};
    expect_counts(RUN(complete_graph(60, 1), INPUT), expected, "one batch");
    expect_counts(RUN(complete_graph(60, 1), "--batch=100", INPUT), expected, "36 whole batches");
}

/* Kept as they came, the ends of these 360,000 lines would take 2.7 MiB. */
Test(graphs, duplicates_do_not_pile_up_in_the_heap)
{
    expect_counts(RUN(complete_graph(12, 2500), "--heap=1M", "--batch=8K", INPUT),
                  (counts){12, 12 * 11 / 2, 12 * 11 * 10 / 6}, "repeats");
}

/* Two joined hubs share every other vertex, and their sets grow batch after batch. */
Test(graphs, hubs)
{
    uint64_t pages = strcmp(getenv("MC_ADAPTERS") ?: "", "cuda") == 0 ? 3000 : 200000;
    FILE *file = FILE_OF("");
    for (unsigned page = 2; page < 2 + pages; page++)
        fprintf(file, "0 %u\n%u 1\n", page, page);
    fputs("0 1\n", file);
    expect_counts(RUN(file, "--batch=2000", INPUT), (counts){pages + 2, 2 * pages + 1, pages},
                  "book");
}

Test(graphs, empty_graphs_and_loops)
{
    expect_counts(RUN(FILE_OF(""), INPUT), (counts){0, 0, 0}, "no bytes");
    expect_counts(RUN(FILE_OF("7 7\n"), INPUT), (counts){1, 0, 0}, "a loop alone");
    expect_counts(RUN(FILE_OF("7 7\n1 2\n2 2\n"), "--batch=1", INPUT), (counts){3, 1, 0}, "loops");
}

enum { GENERATED_EDGES = 8000, ID_LIMIT = 1024 };

static counts count_with_a_matrix(void)
{
    static bool seen[ID_LIMIT], joined[ID_LIMIT][ID_LIMIT];
    for (uint64_t i = 0, ends[2]; i < GENERATED_EDGES; i++) {
        generate_edge(i, GENERATED_EDGES, ends);
        cr_assert(ends[0] < ID_LIMIT && ends[1] < ID_LIMIT);
        seen[ends[0]] = seen[ends[1]] = joined[ends[0]][ends[1]] = joined[ends[1]][ends[0]] = true;
    }
    counts found = {0};
    for (int u = 0; u < ID_LIMIT; u++) {
        found.vertices += seen[u];
        for (int v = 0; v < u; v++) {
            found.edges += joined[u][v];
            for (int w = 0; joined[u][v] && w < v; w++)
                found.triangles += joined[u][w] && joined[v][w];
        }
    }
    return found;
}

Test(graphs, the_generated_graph)
{
    job done = RUN(NULL, "--edges=8000", "--batch=700");
    counts expected = count_with_a_matrix();
    cr_assert_gt(expected.triangles, 1000);
    expect_counts(done, expected, "generated");
    cr_assert_gt(figure(&done, "mallocs"), 2 * expected.vertices, "sets must have grown");
    cr_assert_gt(figure(&done, "mallocs per second"), 0);
    cr_assert_not_null(strstr(done.output, "heap after freeing: empty"));
}

/* The sizes reach from far too small to enough. */
Test(graphs, a_small_heap_gives_an_error_or_the_right_count)
{
    int refusals = 0, answers = 0;
    for (int kibibytes = 64; kibibytes <= 4096; kibibytes *= 2) {
        char heap[32];
        snprintf(heap, sizeof heap, "--heap=%dK", kibibytes);
        job done = RUN(complete_graph(150, 1), heap, INPUT);
        if (done.exit_code == 0)
            expect_counts(done, (counts){150, 150 * 149 / 2, 150 * 149 * 148 / 6}, heap);
        else
            expect_refusal(done, "ask for a larger one with --heap");
        ++*(done.exit_code == 0 ? &answers : &refusals);
    }
    cr_assert(refusals > 0 && answers > 0);
}

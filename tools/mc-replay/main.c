/* mc-replay: what a recorded run kept live, and what a pool needs to serve it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "options.h"
#include "picture/picture.h"
#include "progress.h"
#include "report.h"

static int complain_of_memory(void)
{
    return complain(EXIT_SYSTEM, NULL, "the host is out of memory");
}

static int read_trace(trace *recorded, const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file) return complain(EXIT_BAD_TRACE, path, strerror(errno));
    struct stat about;
    progress_start("Reading", fstat(fileno(file), &about) == 0 ? (uint64_t)about.st_size : 0);
    bool whole = trace_read(recorded, file, progress_show);
    if (file != stdin) fclose(file);
    if (!whole)
        return complain(recorded->out_of_memory ? EXIT_SYSTEM : EXIT_BAD_TRACE, path,
                        recorded->error);
    for (uint32_t i = 0; i < recorded->note_count; i++)
        complain(GO_ON, path, recorded->notes[i]);
    return GO_ON;
}

static bool print_report(const report *found, const options *chosen)
{
    progress_end();
#ifdef HAVE_JSON
    if (chosen->json) return print_json(found);
#else
    (void)chosen;
#endif
    print_text(found);
    return true;
}

static int present(const replay *played, const options *chosen)
{
    report found;
    int status = played->refusal_count ? EXIT_REFUSED : EXIT_SUCCESS;
    bool gathered = report_gather(&found, chosen->path, played, chosen->top);
    if (gathered && chosen->svg && !picture_save(&found, chosen->svg))
        status = complain(EXIT_SYSTEM, chosen->svg, strerror(errno));
    if (!gathered || !print_report(&found, chosen)) status = complain_of_memory();
    report_release(&found);
    return status;
}

static int replay_trace(const trace *recorded, const options *chosen)
{
    /* Layers would be timed with the pool, and one left on from the recording would write over the
     * very trace that is being replayed. */
    unsetenv("MC_LAYERS");
    if (chosen->device && setenv("MC_ADAPTERS", chosen->device, 1) != 0)
        return complain_of_memory();

    replay played = {.trace = recorded,
                     .limit = options_limit_bytes(chosen, recorded->peak_live_bytes),
                     .slice_count = chosen->svg ? picture_slice_count(recorded) : 1};
    int status =
        replay_run(&played) ? present(&played, chosen) : complain(EXIT_SYSTEM, NULL, played.error);
    replay_release(&played);
    return status;
}

static int run(int argc, char **argv)
{
    options chosen;
    trace recorded = {0};
    int status = options_read(&chosen, argc, argv);
    if (status == GO_ON) status = read_trace(&recorded, chosen.path);
    if (status != GO_ON) return status;
    status = replay_trace(&recorded, &chosen);
    trace_release(&recorded);
    return status;
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_SYSTEM, NULL, "the output could not be written");
    return status;
}

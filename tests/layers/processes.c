/* leaks and trace, as seen from outside the programs of scenes.c. */
#include <glob.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"
#include "scratch.h"

#define ALL "validate,leaks,trace"

static void trace_into_scratch(void)
{
    enter_scratch();
    setenv("MC_TRACE_FILE", "t.csv", 1);
}

TestSuite(leaks, .init = trace_into_scratch, .fini = close_scratch);
TestSuite(trace, .init = trace_into_scratch, .fini = close_scratch);

static char printed[16384];

/* Gives the wait status, and the scene's stderr in `printed`. */
static int play(const char *layers, const char *scene)
{
    int ends[2], status;
    cr_assert_eq(pipe(ends), 0);
    setenv("MC_LAYERS", layers, 1);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        _exit(execl(SCENES, SCENES, scene, NULL));
    }
    close(ends[1]);
    FILE *errors = fdopen(ends[0], "r");
    printed[fread(printed, 1, sizeof printed - 1, errors)] = '\0';
    fclose(errors);
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    cr_assert_eq(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static void expect(const char *layers, const char *scene, const char *pattern)
{
    int status = play(layers, scene);
    cr_assert(status == 0 && matches(printed, pattern), "%s gave %d and:\n%s", scene, status,
              printed);
}

#define SILENCE "^$"
#define FRAMES "(    [^\n]*\n)*"

Test(leaks, are_grouped_by_stack_with_the_largest_first)
{
    expect("leaks", "leak",
           "^mc-runtime: leak: 1048576 bytes in 1 heap from mc_heap_create\n"
           "    lose_one_of_each_kind \\([^\n]*layers_scenes\\+0x[0-9a-f]+\\)\n" FRAMES
           "mc-runtime: leak: 5000 bytes in 1 block from mc_memory_alloc\n" FRAMES
           "mc-runtime: leak: 300 bytes in 3 blocks from mc_alloc\n"
           "    take[^\n]*\n    lose_three_small_blocks " FRAMES "[^\n]*\n" FRAMES
           "mc-runtime: leak: 1 event from mc_event_create\n" FRAMES "    main [^\n]*\n"
           "mc-runtime: process [0-9]+ leaked 1053876 bytes: 4 blocks and 2 handles\n$");
    expect("validate,trace", "leak", SILENCE);
}

Test(leaks, a_program_that_frees_everything_however_late_hears_nothing)
{
    expect("leaks", "every_call", SILENCE);
    expect(ALL, "free_late", SILENCE);
}

Test(leaks, a_child_reports_only_its_own)
{
    expect("leaks", "fork_and_leak_in_child",
           "^mc-runtime: leak: 2222 bytes in 1 block[^\n]*\n" FRAMES
           "[^\n]* leaked 2222 bytes: 1 block and 0 handles\n$");
}

typedef struct {
    size_t lines, live;
    char events[512]; /* the first: +SIZE allocates, -SIZE frees and !SIZE fails */
    uintptr_t starts[16];
    size_t sizes[16];
} history;

static void replay(history *seen, char sign, uintptr_t start, size_t size)
{
    size_t length = strlen(seen->events), i = 0;
    snprintf(seen->events + length, sizeof seen->events - length, "%c%zu ", sign, size);
    seen->lines++;
    while (i < seen->live &&
           (start >= seen->starts[i] + seen->sizes[i] || seen->starts[i] >= start + size))
        i++;
    if (sign == '+') {
        if (i < seen->live || i == 16) cr_assert_fail("line %zu overlaps a block", seen->lines);
        seen->starts[i] = start;
        seen->sizes[seen->live++] = size;
    } else if (sign == '-') {
        if (i == seen->live || seen->starts[i] != start || seen->sizes[i] != size)
            cr_assert_fail("line %zu frees no block", seen->lines);
        seen->starts[i] = seen->starts[--seen->live];
        seen->sizes[i] = seen->sizes[seen->live];
    }
}

/* Checks the format and the order of the one file that `pattern` matches. */
static history read_trace(const char *pattern)
{
    glob_t files;
    cr_assert(glob(pattern, 0, NULL, &files) == 0 && files.gl_pathc == 1, "no one %s", pattern);
    FILE *file = fopen(files.gl_pathv[0], "r");
    globfree(&files);
    char line[200];
    cr_assert_str_eq(fgets(line, sizeof line, file), "Thread,Time,Action,Pointer,Size,Stream\n");
    history seen = {0};
    while (fgets(line, sizeof line, file)) {
        if (!strchr(line, '\n')) cr_assert_fail("the last line is cut off");
        if (seen.lines < 20)
            cr_assert(matches(line, "^[0-9]+,[0-2][0-9](:[0-5][0-9]){2}\\.[0-9]{6},(allocate|free|"
                                    "allocate failure),0x[0-9a-f]+,[0-9]+,0x[0-9a-f]+\n$"),
                      "%s", line);
        char *field = strstr(line, ",0x");
        uintptr_t start = strtoull(field + 1, &field, 16);
        const char *sign = strstr(line, ",free,") ? "-" : strstr(line, "failure") ? "!" : "+";
        replay(&seen, *sign, start, strtoull(field + 1, NULL, 10));
    }
    fclose(file);
    return seen;
}

#define EXPECT_EVENTS(pattern, expected) \
    do { \
        history seen = read_trace(pattern); \
        cr_assert_str_eq(seen.events, expected); \
    } while (0)

Test(trace, has_the_requested_sizes_whatever_other_layers_are_on)
{
    const char *choices[] = {"trace", ALL};
    for (size_t i = 0; i < 2; i++) {
        expect(choices[i], "every_call", SILENCE);
        EXPECT_EVENTS("t*", "+1 -1 +300 +1048576 -300 -1048576 +524288 !18446744073709551615 "
                            "-524288 +512 -512 +2097152 -2097152 +4194304 -4194304 +4096 -4096 "
                            "+4000 -4000 ");
    }
}

Test(trace, never_reuses_an_address_before_its_free)
{
    expect("trace", "threads", SILENCE);
    cr_assert_eq(read_trace("t.csv").lines, 4 * 1500 * 4);
    expect(ALL, "fork_under_load", SILENCE);
    cr_assert_eq(read_trace("t.csv").lines, 4 * 1500 * 4);
}

Test(trace, loses_nothing_at_exit_or_in_a_crash)
{
    expect("trace", "many", SILENCE);
    cr_assert_eq(read_trace("t.csv").lines, 40000);
    expect("trace", "free_late", SILENCE);
    EXPECT_EVENTS("t.csv", "+11 +22 +44 -11 -22 +33 -33 -44 ");
    cr_assert(WIFSIGNALED(play("trace", "crash")));
    cr_assert_eq(read_trace("t.csv").lines, 200);
}

Test(trace, a_forked_child_has_its_own)
{
    expect("trace", "fork_and_leak_in_child", SILENCE);
    EXPECT_EVENTS("t.csv", "+1111 -1111 ");
    EXPECT_EVENTS("t.*.csv", "+2222 ");
}

Test(trace, so_has_a_program_that_starts_meanwhile)
{
    unsetenv("MC_TRACE_FILE");
    expect("trace", "start_another", SILENCE);
    EXPECT_EVENTS("mc-trace.csv", "+1111 -1111 ");
    EXPECT_EVENTS("mc-trace.*.csv", "+2222 -2222 ");
}

Test(trace, a_process_that_finished_beside_this_one_keeps_its_file)
{
    expect("trace", "come_second", SILENCE);
    EXPECT_EVENTS("t.csv", "+2222 -2222 ");
    cr_assert_eq(read_trace("t.*.csv").lines, 40000);
}

Test(trace, each_rank_has_its_own_however_late_it_starts)
{
    setenv("LOCAL_RANK", "0", 1);
    setenv("RANK", "0", 1);
    expect("trace", "few", SILENCE);
    setenv("RANK", "12", 1);
    expect("trace", "free_late", SILENCE);
    EXPECT_EVENTS("t.csv", "+2222 -2222 ");
    cr_assert_eq(read_trace("t.rank12.csv").lines, 8);
}

Test(trace, joins_a_log_that_is_the_programs_own_output)
{
    FILE *log = fopen("job.log", "a+");
    cr_assert(fputs("before\n", log) >= 0 && fflush(log) == 0);
    cr_assert(futimens(fileno(log), (struct timespec[2]){{1, 0}, {1, 0}}) == 0);
    cr_assert_eq(dup2(fileno(log), STDOUT_FILENO), STDOUT_FILENO);
    setenv("MC_TRACE_FILE", "/dev/stdout", 1);
    expect("trace", "few", SILENCE);
    rewind(log);
    printed[fread(printed, 1, sizeof printed - 1, log)] = '\0';
    fclose(log);
    cr_assert(matches(printed, "^before\nThread,.*,allocate,.*,free,"), "%s", printed);
}

#define ONCE(cause) "^mc-runtime: trace: [^\n]*: " cause "; [^\n]*\n$"

Test(trace, a_failed_write_is_reported_once_and_stops_nothing)
{
    expect("trace", "small_files", ONCE("File too large"));
    cr_assert_gt(read_trace("t.csv").lines, 10);
    expect("trace", "closed_pipe", ONCE("Broken pipe"));
    setenv("MC_TRACE_FILE", "/dev/full", 1);
    expect("trace", "many", ONCE("No space left on device"));
}

Test(trace, a_name_that_cannot_be_written_fails_the_first_call)
{
    setenv("MC_TRACE_FILE", "missing/t.csv", 1);
    cr_assert_neq(play("trace", "few"), 0);
    cr_assert(matches(printed, "MC_TRACE_FILE: missing/t.csv .* No such file"), "%s", printed);
}

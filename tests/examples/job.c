#include "job.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 16 };

FILE *file_of(const char *bytes, size_t size)
{
    FILE *file = tmpfile();
    cr_assert(file && fwrite(bytes, 1, size, file) == size);
    return file;
}

static void read_and_close(FILE *file, char *text, size_t capacity)
{
    rewind(file);
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
}

job run_job(FILE *input, const char *const *arguments)
{
    char *argv[MAX_ARGUMENTS] = {DYNAMIC_GRAPH};
    for (size_t i = 0; arguments[i]; i++)
        argv[i + 1] = (char *)arguments[i];

    FILE *files[] = {input ? input : FILE_OF(""), FILE_OF(""), FILE_OF("")};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = 0; descriptor < 3; descriptor++) {
        rewind(files[descriptor]);
        posix_spawn_file_actions_adddup2(&actions, fileno(files[descriptor]), descriptor);
    }
    pid_t child;
    int status;
    cr_assert_eq(posix_spawn(&child, argv[0], &actions, NULL, argv, environ), 0);
    cr_assert_eq(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&actions);

    job done = {.exit_code = WEXITSTATUS(status)};
    fclose(files[0]);
    read_and_close(files[1], done.output, sizeof done.output);
    read_and_close(files[2], done.errors, sizeof done.errors);
    cr_assert(WIFEXITED(status), "killed by signal %d: %s", WTERMSIG(status), done.errors);
    return done;
}

uint64_t figure(const job *done, const char *label)
{
    char start[64];
    snprintf(start, sizeof start, "\n%s: ", label);
    const char *line = strstr(done->output, start);
    cr_assert_not_null(line, "no %s in: %s", label, done->output);
    return strtoull(line + strlen(start), NULL, 10);
}

void expect_counts(job done, counts expected, const char *what)
{
    cr_assert_eq(done.exit_code, 0, "%s: %s", what, done.errors);
    cr_expect(figure(&done, "vertices") == expected.vertices &&
                  figure(&done, "edges") == expected.edges &&
                  figure(&done, "triangles") == expected.triangles,
              "%s: expected %" PRIu64 ", %" PRIu64 " and %" PRIu64 ", got\n%s", what,
              expected.vertices, expected.edges, expected.triangles, done.output);
}

void expect_refusal(job done, const char *message)
{
    cr_expect(done.exit_code != 0 && strstr(done.errors, message) && !done.output[0],
              "expected \"%s\", got exit code %d and: %s%s", message, done.exit_code, done.errors,
              done.output);
}

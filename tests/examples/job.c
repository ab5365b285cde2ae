#include "job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum { MAX_ARGUMENTS = 16 };

FILE *file_of(const char *bytes, size_t size)
{
    FILE *file = tmpfile();
    cr_assert(file && fwrite(bytes, 1, size, file) == size);
    return file;
}

job run_job(FILE *input, const char *const *arguments)
{
    const char *command[MAX_ARGUMENTS] = {DYNAMIC_GRAPH};
    for (size_t i = 0; arguments[i]; i++)
        command[i + 1] = arguments[i];
    const command_result *result = run_command(input, command);
    if (input) fclose(input);

    job done = {.exit_code = result->exit_code};
    snprintf(done.output, sizeof done.output, "%s", result->output);
    snprintf(done.errors, sizeof done.errors, "%s", result->errors);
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

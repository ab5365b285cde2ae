#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files.h"

/* Gives the wait status. */
static int spawn_and_wait(const char *const *arguments, FILE *input, FILE *output, FILE *errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input)
        posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);

    pid_t child;
    int status = 0;
    errno = posix_spawnp(&child, *arguments, &actions, NULL, (char **)arguments, environ);
    insist(errno == 0 && waitpid(child, &status, 0) == child, "run", *arguments);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

const command_result *run_command(FILE *input, const char *const *arguments)
{
    static command_result result;
    FILE *output = tmpfile(), *errors = tmpfile();
    insist(output && errors, "keep the output of", *arguments);
    if (input) {
        insist(fflush(input) == 0, "write the input of", *arguments);
        lseek(fileno(input), 0, SEEK_SET); /* a pipe refuses, and need not */
    }

    int status = spawn_and_wait(arguments, input, output, errors);
    read_and_close(output, &result.output);
    read_and_close(errors, &result.errors);
    if (!WIFEXITED(status)) {
        warnx("%s was killed by signal %d: %s", *arguments, WTERMSIG(status), result.errors);
        abort();
    }
    result.exit_code = WEXITSTATUS(status);
    return &result;
}

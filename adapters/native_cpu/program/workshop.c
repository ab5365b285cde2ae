#include "workshop.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory.h"
#include "numbers.h"

mc_status cpu_workshop_open(cpu_workshop *workshop)
{
    const char *places[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < KIT_COUNT(places); i++) {
        if (!places[i] || places[i][0] != '/') continue;
        size_t capacity = sizeof workshop->folder;
        int length = snprintf(workshop->folder, capacity, "%s/mc-runtime-XXXXXX", places[i]);
        if ((size_t)length < capacity && mkdtemp(workshop->folder)) return MC_OK;
    }
    return cpu_fail_errno("create a folder for the compiler in TMPDIR, /tmp, /var/tmp or /dev/shm");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void cpu_workshop_close(const cpu_workshop *workshop)
{
    nftw(workshop->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

char *cpu_workshop_path(const cpu_workshop *workshop, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", workshop->folder, name);
    return path;
}

/* The process's environment, with `setting` in place of its TMPDIR. */
static char **environment_with(char *setting)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **entries = calloc(count + 2, sizeof(char *));
    if (!entries) return NULL;
    entries[kept++] = setting;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "TMPDIR=", strlen("TMPDIR=")) != 0) entries[kept++] = environ[i];
    return entries;
}

/* A compiler waits for children of its own, so it must not inherit ignored or blocked signals. */
static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static int redirect(posix_spawn_file_actions_t *actions, const char *log)
{
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (error) return error;
    error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log,
                                             O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* Gives an errno value. */
static int start(const cpu_workshop *workshop, const char *const *arguments, const char *log_name,
                 pid_t *child)
{
    char log[PATH_MAX], temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "TMPDIR=%s", workshop->folder);
    char **environment = environment_with(temporary);
    if (!environment) return ENOMEM;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_init(&actions);
    reset_signals(&attributes);
    int error = redirect(&actions, cpu_workshop_path(workshop, log_name, log));
    if (!error)
        error = posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                             environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(environment);
    return error;
}

mc_status cpu_workshop_run(const cpu_workshop *workshop, const char *const *arguments,
                           const char *log_name, bool *failed)
{
    pid_t child;
    int error = start(workshop, arguments, log_name, &child);
    if (error == ENOENT || error == EACCES || error == ENOEXEC || error == ENOTDIR)
        return kit_fail(MC_ERROR_UNSUPPORTED, "cannot run \"%s\": %s", arguments[0],
                        strerror(error));
    errno = error;
    if (error) return cpu_fail_errno("start the compiler");

    /* Where another reaps the child, this still returns only once it has ended. */
    int exit_status = 0;
    while (waitpid(child, &exit_status, 0) < 0 && errno == EINTR) {
    }
    *failed = exit_status != 0;
    return MC_OK;
}

mc_status cpu_workshop_read(const cpu_workshop *workshop, const char *name, mc_binary *contents)
{
    char path[PATH_MAX];
    struct stat status;
    size_t size = stat(cpu_workshop_path(workshop, name, path), &status) == 0 ? status.st_size : 0;
    char *bytes = calloc(size + 1, 1);
    if (!bytes) return kit_fail_host_memory();
    FILE *file = size ? fopen(path, "rbe") : NULL;
    bool whole = !size || (file && fread(bytes, 1, size, file) == size);
    mc_status outcome = whole ? MC_OK : cpu_fail_errno("read the compiler's output");
    if (file) fclose(file);
    if (whole)
        *contents = (mc_binary){bytes, size};
    else
        free(bytes);
    return outcome;
}

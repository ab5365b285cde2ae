#include "trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "rank.h"

static enum { ENDED, OPEN, AWAITS_CHILDS_FILE } state;
static int file = -1;
static bool is_regular;
static off_t whole_bytes;         /* up to the end of the last whole line */
static char first_name[PATH_MAX]; /* absolute, so that a child's file lies beside its parent's */
static char name[PATH_MAX];
static struct timespec process_start;

void trace_file_begin_process(void)
{
    clock_gettime(CLOCK_REALTIME, &process_start);
}

/* Writing */

static void end_trace(int error)
{
    char text[128];
    dprintf(STDERR_FILENO, "mc-runtime: trace: %s: %s; the program goes on without a trace\n", name,
            strerror_r(error, text, sizeof text));
    state = ENDED;
}

/* Gives 0 or an errno. */
static int write_lines(const char *lines, size_t size)
{
    size_t done = 0;
    int error = 0;
    while (done < size && !error) {
        ssize_t written = write(file, lines + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            error = written ? errno : ENOSPC;
    }
    const char *last_end = memrchr(lines, '\n', done);
    whole_bytes += last_end ? last_end + 1 - lines : 0;
    return error;
}

/* A closed pipe and a limit on file sizes raise signals that would end the program. The file stays
 * open after a failure, for its lock. */
static void write_or_end(const char *lines, size_t size)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int error = write_lines(lines, size);
    if (error) {
        if (is_regular && ftruncate(file, whole_bytes) != 0) error = errno;
        end_trace(error);
        while (sigtimedwait(&fatal, NULL, &(struct timespec){0}) > 0)
            continue;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void write_header(void)
{
    static const char header[] = "Thread,Time,Action,Pointer,Size,Stream\n";
    state = OPEN;
    whole_bytes = 0;
    write_or_end(header, sizeof header - 1);
}

/* Naming */

/* Opens `first_name` with `label` and `number`, if there is a label, before its extension. */
static bool open_as(const char *label, int number, int flags)
{
    const char *base = strrchr(first_name, '/') + 1, *extension = strrchr(base, '.');
    if (!extension || extension == base) extension = base + strlen(base);
    int length = label ? snprintf(name, sizeof name, "%.*s.%s%d%s", (int)(extension - first_name),
                                  first_name, label, number, extension)
                       : snprintf(name, sizeof name, "%s", first_name);
    errno = ENAMETOOLONG;
    file = length < PATH_MAX ? open(name, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666) : -1;
    return file >= 0;
}

/* Processes on several machines, and those of earlier runs, may have had this one's id. */
static bool open_by_process_id(void)
{
    bool opened = open_as("", getpid(), O_EXCL);
    char label[sizeof "-2147483648."];
    snprintf(label, sizeof label, "%d.", (int)getpid());
    for (int number = 2; !opened && errno == EEXIST; number++)
        opened = open_as(label, number, O_EXCL);
    return opened;
}

/* Whether the open file is no trace of a process beside this one, running or finished. Where the
 * file system has no locks, that is known only of an empty file. */
static bool take_over(void)
{
    bool locked = flock(file, LOCK_EX | LOCK_NB) == 0;
    struct stat facts;
    if ((!locked && errno == EWOULDBLOCK) || fstat(file, &facts) != 0) return false;
    bool is_old = facts.st_mtim.tv_sec != process_start.tv_sec
                      ? facts.st_mtim.tv_sec < process_start.tv_sec
                      : facts.st_mtim.tv_nsec <= process_start.tv_nsec;
    return !facts.st_size || (locked && is_old && ftruncate(file, 0) == 0);
}

/* /dev/stderr may lead to a job's log, which must be neither emptied nor written over. */
static bool join_output(const struct stat *named)
{
    struct stat facts;
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO && file < 0; output++)
        if (fstat(output, &facts) == 0 && facts.st_dev == named->st_dev &&
            facts.st_ino == named->st_ino)
            file = fcntl(output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    memcpy(name, first_name, sizeof name);
    return file >= 0;
}

static bool open_first(void)
{
    struct stat facts;
    bool exists = stat(first_name, &facts) == 0;
    if (exists && S_ISREG(facts.st_mode) && join_output(&facts)) return true;
    is_regular = !exists || S_ISREG(facts.st_mode);
    if (!is_regular) return open_as(NULL, 0, 0);
    int rank = 0;
    rank_read(&rank);
    if (!open_as(rank ? "rank" : NULL, rank, 0)) return false;
    if (take_over()) return true;
    close(file);
    return open_by_process_id();
}

static bool make_absolute(const char *given)
{
    *first_name = '\0';
    if (*given != '/' && !getcwd(first_name, sizeof first_name)) return false;
    size_t length = strlen(first_name), room = sizeof first_name - length;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(first_name + length, room, "%s%s", length ? "/" : "", given) < room;
}

mc_status trace_file_open(void)
{
    const char *given = secure_getenv("MC_TRACE_FILE");
    if (!given || !*given) given = "mc-trace.csv";
    if (make_absolute(given) && open_first())
        write_header();
    else if (errno == ENOSPC || errno == EDQUOT)
        end_trace(errno);
    else
        return fail(errno == EMFILE || errno == ENFILE || errno == ENOMEM
                        ? MC_ERROR_OUT_OF_MEMORY
                        : MC_ERROR_INVALID_ARGUMENT,
                    "MC_TRACE_FILE: %s cannot be written: %s", given, strerror(errno));
    return MC_OK;
}

void trace_file_write(const char *lines, size_t size)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (state == AWAITS_CHILDS_FILE) {
        if (open_by_process_id())
            write_header();
        else
            end_trace(errno);
    }
    if (state == OPEN) write_or_end(lines, size);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* A pipe has room for one trace only. */
void trace_file_forget_parent(void)
{
    if (file >= 0) close(file);
    file = -1;
    if (state != ENDED) state = is_regular ? AWAITS_CHILDS_FILE : ENDED;
}

/* A turn is a lock on one byte of an empty file. Locks of this kind belong to the open file, not to
 * the process, so they hold between threads too. */
#include "program/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PAUSE_MICROSECONDS = 20000 };

/* It polls, because only a signal could put a limit on a call that blocks. */
static bool lock_byte(int file, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    for (useconds_t waited = 0; waited < KIT_TURN_PATIENCE_SECONDS * 1000000;) {
        if (fcntl(file, F_OFD_SETLK, &lock) == 0) return true;
        if (errno != EAGAIN && errno != EACCES && errno != EINTR) return false;
        useconds_t pause = waited < LONGEST_PAUSE_MICROSECONDS ? 1000 : LONGEST_PAUSE_MICROSECONDS;
        usleep(pause);
        waited += pause;
    }
    kit_log(MC_LOG_INFO, "another build of this program does not finish, so this one goes ahead");
    return false;
}

kit_turn kit_turn_take(const char *folder, uint64_t number)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/.mc-turns", folder) >= PATH_MAX) return KIT_NO_TURN;
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return KIT_NO_TURN;
    if (lock_byte(file, (off_t)(number % INT32_MAX))) return (kit_turn){file}; /* as NFS allows */
    close(file);
    return KIT_NO_TURN;
}

/* Closing is not enough: a child that was forked meanwhile has the file open too. */
void kit_turn_end(kit_turn turn)
{
    if (turn.file < 0) return;
    fcntl(turn.file, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    close(turn.file);
}

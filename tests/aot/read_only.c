/* read_only PROGRAM [ARGUMENT...] runs a program, and its children, as if every folder were
 * read-only. Permissions would not do that, since the tests may run as root. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EROFS)
#define REFUSE_CALL(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), REFUSE
#define REFUSE_CREATION(call, flags) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4), LOAD(args[flags]), \
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT | (O_TMPFILE & ~O_DIRECTORY), 0, 1), REFUSE, \
        ALLOW

int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        LOAD(nr),
        REFUSE_CALL(SYS_mkdirat),
        REFUSE_CREATION(SYS_openat, 2),
#ifdef SYS_open
        REFUSE_CALL(SYS_mkdir),
        REFUSE_CALL(SYS_creat),
        REFUSE_CREATION(SYS_open, 1),
#endif
        ALLOW,
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (argc < 2) errx(2, "usage: read_only PROGRAM [ARGUMENT...]");
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        err(1, "cannot filter system calls");
    execv(argv[1], argv + 1);
    err(1, "cannot run %s", argv[1]);
}

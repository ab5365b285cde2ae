/* A path is checked from the root down. Only trusted users can change a step that has passed, so
 * the answer still holds when the path is used. */
#include "program/trust.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "kit.h"

enum { MAX_LINKS = 16, ACCOUNT_BYTES = 1024 };

typedef struct {
    char path[PATH_MAX]; /* absolute */
    size_t checked;      /* the length of its start that has passed, and has no links */
    unsigned links;
} walk;

/* In a container's user namespace root has another number, which /proc shows. */
static bool is_trusted_owner(uid_t owner)
{
    struct stat kernel;
    return owner == geteuid() || owner == 0 ||
           (stat("/proc", &kernel) == 0 && owner == kernel.st_uid);
}

bool kit_is_private(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Many systems give each user a group of their own name, and let it write to new folders. */
static bool is_personal_group(gid_t id)
{
    char user_text[ACCOUNT_BYTES], group_text[ACCOUNT_BYTES];
    struct passwd user, *has_user;
    struct group group, *has_group;
    getpwuid_r(geteuid(), &user, user_text, sizeof user_text, &has_user);
    getgrgid_r(id, &group, group_text, sizeof group_text, &has_group);
    return has_user && has_group && user.pw_gid == id && !group.gr_mem[0] &&
           strcmp(user.pw_name, group.gr_name) == 0;
}

/* In a sticky folder such as /tmp, others cannot replace what is not theirs. With an access control
 * list, the group's bits stand for further users. */
static bool is_safe_step(const char *path, const struct stat *status)
{
    if (!is_trusted_owner(status->st_uid)) return false;
    if (S_ISLNK(status->st_mode) || status->st_mode & S_ISVTX) return true;
    if (status->st_mode & S_IWOTH) return false;
    return !(status->st_mode & S_IWGRP) || (is_personal_group(status->st_gid) &&
                                            getxattr(path, "system.posix_acl_access", NULL, 0) < 0);
}

/* Puts the link's target in its place. */
static bool follow(walk *way, const char *link)
{
    char target[PATH_MAX], joined[PATH_MAX];
    ssize_t length = readlink(link, target, sizeof target);
    if (length <= 0 || ++way->links > MAX_LINKS) return false;
    if (*target == '/') way->checked = 0;
    if (snprintf(joined, sizeof joined, "%.*s/%.*s%s", (int)way->checked, way->path, (int)length,
                 target, way->path + strlen(link)) >= PATH_MAX)
        return false;
    memcpy(way->path, joined, sizeof joined);
    return true;
}

static bool refuse(const char *step)
{
    kit_log(MC_LOG_INFO, "the kernel cache is not used: another user can write to %s", step);
    return false;
}

static bool take_step(walk *way, bool create)
{
    char step[PATH_MAX];
    size_t end = way->checked + strspn(way->path + way->checked, "/");
    end += strcspn(way->path + end, "/");
    snprintf(step, sizeof step, "%.*s", (int)end, way->path);
    struct stat status;
    if (create && lstat(step, &status) != 0) mkdir(step, S_IRWXU);
    if (lstat(step, &status) != 0) {
        if (create) kit_log(MC_LOG_INFO, "cannot make %s for the kernel cache", step);
        return false;
    }
    if (!is_safe_step(step, &status)) return refuse(step);
    if (S_ISLNK(status.st_mode)) return follow(way, step);
    way->checked = end;
    return true;
}

bool kit_reach_private_folder(const char *path, bool create)
{
    char start[PATH_MAX] = "";
    if (*path != '/' && !getcwd(start, sizeof start)) return false;
    walk way = {0};
    if (snprintf(way.path, sizeof way.path, "/.%s/%s", start, path) >= PATH_MAX) return false;
    while (way.path[way.checked])
        if (!take_step(&way, create)) return false;
    struct stat status;
    return stat(way.path, &status) == 0 && (kit_is_private(&status) || refuse(way.path));
}

#include <criterion/criterion.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/cache.h"
#include "scratch.h"

static void set_up(void)
{
    open_scratch();
    cr_assert_eq(chdir(scratch), 0);
    setenv("MC_CACHE_DIR", "my cache/$inner", 1);
}

TestSuite(cache, .init = set_up, .fini = close_scratch);

#define FOLDER "my cache/$inner/"

static kit_buffer key_of(const char *text)
{
    return (kit_buffer){.bytes = (char *)text, .size = strlen(text)};
}

static void store(const char *key, const char *binary)
{
    kit_buffer whole = key_of(key);
    kit_cache_store(&whole, &(mc_binary){(void *)binary, strlen(binary) + 1});
}

/* Valid until the next call. */
static const char *load(const char *key)
{
    static char text[100];
    kit_buffer whole = key_of(key);
    mc_binary binary;
    if (!kit_cache_load(&whole, &binary)) return "miss";
    snprintf(text, sizeof text, "%.*s", (int)binary.size, (char *)binary.bytes);
    free(binary.bytes);
    return text;
}

/* Also gives the first of them. */
static size_t count_files(const char *pattern, char first[PATH_MAX])
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) return 0;
    size_t count = found.gl_pathc;
    if (first) snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static const char *store_one(void)
{
    static char path[PATH_MAX];
    store("key", "code");
    cr_assert_str_eq(load("key"), "code");
    cr_assert_eq(count_files(FOLDER "*", path), 1);
    return path;
}

Test(cache, follows_the_environment)
{
    setenv("HOME", scratch, 1);
    setenv("XDG_CACHE_HOME", in_scratch("%s/xdg"), 1);
    store_one();
    setenv("MC_CACHE_DIR", "", 1);
    cr_assert_str_eq(load("key"), "miss");
    store("key", "code");
    cr_assert_eq(count_files("xdg/mc-runtime/*", NULL), 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    store("key", "code");
    cr_assert_eq(count_files(".cache/mc-runtime/*", NULL), 1);
    unsetenv("HOME");
    store("key", "code");
    cr_assert_str_eq(load("key"), "miss");
}

Test(cache, any_damaged_byte_or_other_length_is_a_miss)
{
    int file = open(store_one(), O_RDWR);
    char bytes[100] = "";
    ssize_t size = read(file, bytes, sizeof bytes);
    cr_assert_gt(size, 0);
    for (off_t at = 0; at < size; at++) {
        cr_assert_eq(pwrite(file, &(char){(char)(bytes[at] ^ 0x40)}, 1, at), 1);
        cr_assert_str_eq(load("key"), "miss", "byte %ld", at);
        cr_assert_eq(ftruncate(file, at), 0);
        cr_assert_str_eq(load("key"), "miss", "length %ld", at);
        cr_assert_eq(pwrite(file, bytes, (size_t)size, 0), size);
    }
    cr_assert_str_eq(load("key"), "code");
    cr_assert_eq(ftruncate(file, size + 1), 0);
    cr_assert_str_eq(load("key"), "miss");
    close(file);
    store_one();
}

Test(cache, an_entry_under_the_name_of_another_key_is_a_miss)
{
    char other[PATH_MAX];
    cr_assert_eq(rename(store_one(), "saved"), 0);
    store("kez", "else");
    cr_assert_eq(count_files(FOLDER "*", other), 1);
    cr_assert_eq(rename("saved", other), 0);
    cr_assert_str_eq(load("kez"), "miss");
}

Test(cache, what_another_user_can_write_is_not_loaded)
{
    const char *const paths[] = {store_one(), FOLDER};
    for (size_t i = 0; i < KIT_COUNT(paths); i++) {
        cr_assert_eq(chmod(paths[i], 0720), 0);
        cr_assert_str_eq(load("key"), "miss");
        cr_assert_eq(chmod(paths[i], 0702), 0);
        cr_assert_str_eq(load("key"), "miss");
        cr_assert_eq(chmod(paths[i], 0755), 0);
        cr_assert_str_eq(load("key"), "code");
        if (chown(paths[i], geteuid() + 1, (gid_t)-1) != 0) continue; /* only root can */
        cr_assert_str_eq(load("key"), "miss");
        cr_assert_eq(chown(paths[i], geteuid(), (gid_t)-1), 0);
    }
}

/* Each way of giving the step to another user must hide the entry, until it is taken back. */
static void expect_guarded(const char *step, bool is_link)
{
    cr_assert_str_eq(load("key"), "code", "%s", step);
    if (lchown(step, geteuid() + 1, (gid_t)-1) == 0) { /* only root can */
        cr_assert_str_eq(load("key"), "miss", "%s", step);
        cr_assert_eq(lchown(step, geteuid(), (gid_t)-1), 0);
    }
    if (is_link) return;
    if (chown(step, (uid_t)-1, getegid() + 1) == 0) {
        cr_assert_eq(chmod(step, 0770), 0);
        cr_assert_str_eq(load("key"), "miss", "%s", step);
    }
    cr_assert_eq(chmod(step, 0707), 0);
    cr_assert_str_eq(load("key"), "miss", "%s", step);
    cr_assert_eq(chmod(step, 01777), 0);
}

Test(cache, nor_what_another_user_can_redirect)
{
    store_one();
    cr_assert(mkdir("first", 0700) == 0 && mkdir("second", 0700) == 0);
    cr_assert_eq(symlink(in_scratch("%s/second/link"), "first/link"), 0);
    cr_assert_eq(symlink("../my cache/", "second/link"), 0);
    setenv("MC_CACHE_DIR", "first/link/$inner/", 1);
    expect_guarded("first/link", true);
    expect_guarded("second/link", true);
    const char *const folders[] = {"first", "second", "my cache", scratch};
    for (size_t i = 0; i < KIT_COUNT(folders); i++)
        expect_guarded(folders[i], false);
    cr_assert_str_eq(load("key"), "code");

    cr_assert_eq(chmod(FOLDER, 01777), 0); /* here, others could add entries */
    cr_assert_str_eq(load("key"), "miss");
}

Test(cache, a_folder_that_cannot_be_made_is_a_miss)
{
    cr_assert(close(creat("file", 0600)) == 0 && symlink("loop", "loop") == 0);
    const char *const paths[] = {"file", "file/cache", "loop", "/proc/no cache"};
    for (size_t i = 0; i < KIT_COUNT(paths); i++) {
        setenv("MC_CACHE_DIR", paths[i], 1);
        kit_buffer key = key_of("key");
        cr_assert_lt(kit_cache_take_turn(&key).file, 0);
        store("key", "code");
        cr_assert_str_eq(load("key"), "miss");
    }
}

Test(cache, a_turn_is_for_one_key_and_ends_with_its_process)
{
    kit_buffer key = key_of("key"), other = key_of("other");
    int ending;
    if (fork() == 0) _exit(kit_cache_take_turn(&key).file < 0);
    cr_assert(wait(&ending) > 0 && ending == 0);
    kit_turn first = kit_cache_take_turn(&key), second = kit_cache_take_turn(&other);
    cr_assert(first.file >= 0 && second.file >= 0);

    int inherited = dup(first.file); /* as a forked child has it */
    kit_turn_end(first);
    first = kit_cache_take_turn(&key);
    cr_assert_geq(first.file, 0);
    kit_turn_end(first);
    kit_turn_end(second);
    close(inherited);
}

Test(cache, only_plain_files_are_read)
{
    const char *path = store_one();
    cr_assert(rename(path, "saved") == 0 && symlink(in_scratch("%s/saved"), path) == 0);
    cr_assert_str_eq(load("key"), "miss");
    cr_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    cr_assert_str_eq(load("key"), "miss");
    cr_assert(unlink(path) == 0 && mkdir(path, 0700) == 0);
    store("key", "code");
    cr_assert_str_eq(load("key"), "miss");
    cr_assert_eq(count_files(FOLDER "*", NULL), 1);
}

Test(cache, a_limit_on_file_size_is_respected)
{
    store_one();
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    for (rlim_t room = 0; room < 30; room++) {
        cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, before.rlim_max}), 0);
        store("other", "code");
        cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
        cr_assert_eq(count_files(FOLDER "*", NULL), 1);
    }
    cr_assert_str_eq(load("key"), "code");
}

static void plant_entry(unsigned number, off_t size)
{
    char path[100];
    snprintf(path, sizeof path, FOLDER "%016x.mc-kernel", number);
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    const struct timespec used[] = {{.tv_sec = 1000 + number}, {.tv_sec = 1000 + number}};
    cr_assert(ftruncate(file, size) == 0 && futimens(file, used) == 0 && close(file) == 0);
}

Test(cache, the_entries_used_longest_ago_make_room)
{
    const struct timespec long_ago[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    cr_assert_eq(utimensat(AT_FDCWD, store_one(), long_ago, 0), 0);
    cr_assert_eq(close(creat(FOLDER "notes.mc-kernel", 0600)), 0);
    cr_assert_eq(utimensat(AT_FDCWD, FOLDER "notes.mc-kernel", long_ago, 0), 0);
    cr_assert_str_eq(load("key"), "code");
    plant_entry(0, KIT_CACHE_MAX_BYTES / 2);
    plant_entry(1, KIT_CACHE_MAX_BYTES / 2);
    store("second", "more");
    cr_assert_eq(count_files(FOLDER "0000000000000000.*", NULL), 0);
    cr_assert_eq(count_files(FOLDER "*", NULL), 4);

    for (unsigned number = 1; number <= KIT_CACHE_MAX_FILES; number++)
        plant_entry(number, 0);
    store("third", "most");
    cr_assert_eq(count_files(FOLDER "*", NULL), KIT_CACHE_MAX_FILES + 1);
    cr_assert_eq(count_files(FOLDER "notes.*", NULL), 1);
    cr_assert_str_eq(load("key"), "code");
}

static int store_and_load(const char *binary)
{
    for (int round = 0; round < 200; round++) {
        store("key", binary);
        const char *loaded = load("key");
        if (strcmp(loaded, "short") != 0 && strcmp(loaded, "a longer one") != 0) return 1;
    }
    return 0;
}

Test(cache, processes_that_race_always_read_a_whole_entry)
{
    enum { PROCESSES = 4 };
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0) _exit(store_and_load(i % 2 ? "short" : "a longer one"));
    for (int i = 0, ending; i < PROCESSES; i++)
        cr_assert(wait(&ending) > 0 && ending == 0);
    cr_assert_eq(count_files(FOLDER "*", NULL), 1);
}

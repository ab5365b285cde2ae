#include "common/system.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

uint64_t setting(const std::string &name, uint64_t otherwise)
{
    std::string variable = "MC_DOUBLES_" + name;
    const char *text = getenv(variable.c_str());
    if (!text || !*text) return otherwise;
    char *end = nullptr;
    uint64_t value = strtoull(text, &end, 10);
    errno = EINVAL;
    insist(*end == '\0', ("read a number from " + variable).c_str());
    return value;
}

pid_t spawn(const std::vector<std::string> &arguments, int descriptor, int child_descriptor)
{
    std::vector<char *> words;
    words.reserve(arguments.size() + 1);
    for (const std::string &argument : arguments)
        words.push_back(const_cast<char *>(argument.c_str()));
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, descriptor, child_descriptor);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    pid_t child = -1;
    errno = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

bool succeeded(pid_t child)
{
    int status = -1;
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

void insist(bool condition, const char *action)
{
    if (condition) return;
    fprintf(stderr, "simulated CUDA: cannot %s: %s\n", action, strerror(errno));
    abort();
}

#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

size_t address_space_bytes(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    cr_assert(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    return strtoull(text, NULL, 10) * (size_t)getpagesize();
}

int in_child(bool (*body)(void))
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!body());
    }
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

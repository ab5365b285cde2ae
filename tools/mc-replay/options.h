#ifndef MC_REPLAY_OPTIONS_H
#define MC_REPLAY_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define NO_LIMIT UINT64_MAX

enum { EXIT_REFUSED = 1, EXIT_USAGE, EXIT_BAD_TRACE, EXIT_SYSTEM, GO_ON = -1 };

typedef struct {
    const char *path;   /* "-" is the standard input */
    const char *svg;    /* or NULL */
    const char *device; /* a value for MC_ADAPTERS, or NULL */
    bool json;
    uint32_t top;
    long double limit; /* negative for none */
    bool limit_is_percent;
} options;

/* Gives GO_ON, or the status to exit with after what it has printed. */
int options_read(options *self, int argc, char **argv);

uint64_t options_limit_bytes(const options *self, uint64_t peak_live_bytes);

/* Prints "mc-replay: subject: message" and gives `status`. The subject may be NULL. */
int complain(int status, const char *subject, const char *message);

#endif

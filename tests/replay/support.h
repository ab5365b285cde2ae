#ifndef REPLAY_SUPPORT_H
#define REPLAY_SUPPORT_H

#include <string.h>

#include <cjson/cJSON.h>
#include <criterion/criterion.h>

#include "files.h"
#include "scratch.h"
#include "trace/trace.h"

#define LOG_HEADER "Thread,Time,Action,Pointer,Size,Stream\n"
#define LIFETIMES_HEADER "id,lower,upper,size\n"

/* Of traces/events.csv and traces/lifetimes.csv. */
enum { EVENTS_PEAK = 8052000, LIFETIMES_PEAK = 4000100 };

#define CONTAINS(text, part) cr_assert(strstr(text, part), "no \"%s\" in: %s", part, text)

/* Results stay valid until the next call of the same function. */

const trace *read_bytes(const char *bytes, size_t size); /* NULL if refused */
const trace *read_text(const char *text);                /* must be accepted */
const char *refusal_of(const char *text); /* must be refused; NULL for the last bytes */

typedef struct {
    const char *name;
    uint64_t allocations, peak_live_bytes;
} public_trace;

/* Ends with a NULL name. Asking for a path skips the test if MC_DATA_DIR is not set. */
extern const public_trace public_traces[];
const char *public_path(const public_trace *which);

typedef struct {
    int status;
    char *output, *errors;
    cJSON *json; /* NULL if the output is none */
} outcome;

const outcome *run_program(const char *const *arguments);
#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL})
#define REPLAY(...) RUN(MC_REPLAY, __VA_ARGS__)

/* By a path such as "at_peak.largest.0.bytes". */
const cJSON *member(const outcome *result, const char *path);
#define FIGURE(result, path) ((uint64_t)cJSON_GetNumberValue(member(result, path)))
#define TEXT(result, path) cJSON_GetStringValue(member(result, path))

#endif

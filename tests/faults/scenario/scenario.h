/* A use of the whole API, in chapters that each give back all they take and check their data.
 * Whoever runs it defines the step functions, and so decides what goes wrong. */
#ifndef FAULTS_SCENARIO_H
#define FAULTS_SCENARIO_H

#include "bench.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

typedef struct {
    const char *name;
    void (*run)(void);
    enum { CHEAP, COSTLY, SLOW } cost; /* --quick leaves out the slow ones */
} chapter;

/* The last has no name. Only the first can run before the others. */
extern const chapter chapters[];

extern mc_device *device; /* set by the first chapter; NULL if discovery has left none */
extern size_t item_count; /* of the algorithms' arrays */

/* Starts the process whose block the chapter on sharing opens. Call it before the API. */
void start_exporter(void);

/* Gives a public call that no step makes, or NULL. */
const char *find_missing_call(void);

/* Steps */

void step_begin(const char *call);
void step_attempt(void);
bool step_failed(mc_status status);

/* Passes over the next step if nothing is left to try on it, and says so. */
bool step_skip(void);

/* Whether a failure has been injected in this run. */
bool step_was_disturbed(void);

#define LISTED(text) \
    __extension__({ \
        static const char *const listed __attribute__((section("steps"), used)) = text; \
        listed; \
    })

/* A call that may fail, and is then made again. A statement after it runs after each failure. */
#define STEP(call) for (step_begin(LISTED(#call)); step_attempt(), step_failed(call);)

/* A call that does its work whatever it reports. */
#define LAST_STEP(call) (step_begin(LISTED(#call)), step_attempt(), (void)step_failed(call))

/* For the chapters */

bool can(mc_capability capability);
mc_queue *open_queue(void);

/* Fills a block, and checks that every byte of it is so. Neither is disturbed. */
void paint(mc_queue *queue, void *block, size_t size, uint8_t colour);
void expect_colour(mc_queue *queue, const void *block, size_t size, uint8_t colour);

void use_devices(void);
void use_queues(void);
void use_native_handles(void);
void use_memory(void);
void use_transfers(void);
void use_default_pool(void);
void use_foreign_blocks(void);
void use_paged_pool(void);
void use_chunked_pool(void);
void use_host_pool(void);
void use_callers_memory(void);
void use_sharing(void);
void use_capture(void);
void use_heaps(void);
void use_launches(void);
void use_cached_program(void);
void use_compiler(void);
void use_image(void);
void use_a_scan(void);
void use_algorithms(void);

#endif

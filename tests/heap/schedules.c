/* Random traffic on the simulated GPU, under one seeded schedule after another. An episode starts
 * with new heaps and depends on its seed alone, so it can be run again by itself. */
#include <doubles/control.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"

extern const char kernel_header[];

enum {
    LAUNCHES_PER_EPISODE = 10,
    LONE_EPISODES = 10,
    QUICK_EPISODES = 400,
    MOST_LONE_MALLOCS = 600
};

/* A race that a small slip in the heap's source would make. */
typedef struct {
    const char *name;
    const char *sound;
    const char *faulty;
} plant;

static const plant plants[] = {
    /* An empty slab is retired although a reservation has arrived since. */
    {"retire", "mc_atomic_cas(word, state, 0) == state", "mc_atomic_exchange(word, 0)"},
    /* Raising leaves the mark, so a search lowers a bound over what was just freed. */
    {"mark", "(hint & MC_HINT_MARK) || ", ""},
};

typedef struct {
    bool alone; /* one work-item at a time */
    uint64_t random;
    mc_heap *heaps[2];
    size_t heap_count;
    traffic_post *posts;
    traffic_plan *plan;
} episode;

static unsigned long running_seed;
static uint64_t schedules, refusals, availability_checks;

static uint32_t below(episode *self, size_t limit)
{
    return (uint32_t)(bench_random(&self->random) % limit);
}

#define PICK(self, choices) ((choices)[below(self, BENCH_COUNT(choices))])

/* Few blocks to a slab, and few pages to a heap, make the rare paths common. */
static traffic_plan draw_plan(episode *self)
{
    static const uint32_t sizes[] = {12, 48, 200, 1050, 2048, 4096, 5000, 12000, 30720, 40000};
    static const uint32_t doublings[] = {0, 0, 1, 3};
    static const uint32_t mailboxes[] = {1, 4, 32, TRAFFIC_MAILBOXES};
    traffic_plan plan = {.mailboxes = PICK(self, mailboxes)};
    plan.least = PICK(self, sizes);
    plan.doublings = PICK(self, doublings);
    if (!below(self, 5)) plan.least = 12, plan.doublings = 13;
    plan.plain = below(self, 2);
    return plan;
}

static void mingle(episode *self, traffic_plan plan)
{
    static const size_t group_sizes[] = {1, 1, 2, 5, 13, 32, 45};
    plan.seed = below(self, UINT32_MAX);
    plan.rounds = 1 + below(self, 3);
    size_t groups = 2 + below(self, 4), group_size = PICK(self, group_sizes);
    if (self->alone) groups = group_size = 1;
    rig_copy(self->plan, &plan, sizeof plan);
    RIG_LAUNCH("mingle", groups, group_size, self->heaps[0], self->heaps[self->heap_count - 1],
               self->posts, self->plan);
}

/* Either way, this leaves the heap with nothing more to show. */
static void finish(episode *self, mc_heap *heap, traffic_post *post, uint32_t size)
{
    refusals += rig_figure(heap, MC_HEAP_FAILED_MALLOCS);
    uint64_t promised = rig_available(heap, size);
    if (promised <= MOST_LONE_MALLOCS && below(self, 2)) {
        BENCH_CHECK(ledger_exhaust(heap, 1, 1, size, 0).served == promised);
        BENCH_OK(mc_heap_check(heap));
        availability_checks++;
    } else {
        ledger_free(heap, post, TRAFFIC_MAILBOXES, 1);
        ledger_audit(heap, post);
        rig_expect_empty(heap);
    }
    ledger_reset(heap, post);
    BENCH_OK(mc_heap_destroy(heap));
}

static void run_episode(episode *self, uint64_t seed)
{
    /* The last two have hint trees of two and three levels. */
    static const size_t heap_sizes[] = {64 * KIB,  100 * KIB, 300 * KIB,
                                        700 * KIB, 2 * MIB,   9 * MIB};
    self->random = seed;
    mc_doubles_seed(seed);
    self->heap_count = below(self, 3) ? 1 : 2;
    for (size_t i = 0; i < self->heap_count; i++)
        self->heaps[i] = rig_heap(PICK(self, heap_sizes));

    traffic_plan plan = draw_plan(self);
    for (int launch = 0; launch < LAUNCHES_PER_EPISODE; launch++, schedules++) {
        if (!below(self, 4)) plan = draw_plan(self);
        if (launch && !self->alone && !below(self, 6)) {
            uint32_t count = 1 + below(self, plan.mailboxes);
            ledger_free(self->heaps[0], self->posts, count, 1 + below(self, 3));
        } else {
            mingle(self, plan);
        }
        for (size_t i = 0; i < self->heap_count; i++)
            ledger_audit(self->heaps[i], &self->posts[i]);
    }
    for (size_t i = 0; i < self->heap_count; i++)
        finish(self, self->heaps[i], &self->posts[i], plan.least);
}

/* The header's guard keeps the kernels from including the sound one too. */
static void start_with_plant(const plant *chosen)
{
    const char *place = strstr(kernel_header, chosen->sound);
    if (!place || strstr(place + 1, chosen->sound))
        bench_fail("mc/kernel.h must have \"%s\" just once; update the plant", chosen->sound);
    char path[] = "/tmp/mc-planted-XXXXXX", *source;
    FILE *copy = fdopen(mkstemp(path), "w");
    BENCH_CHECK(copy != NULL);
    fprintf(copy, "%.*s%s%s", (int)(place - kernel_header), kernel_header, chosen->faulty,
            place + strlen(chosen->sound));
    BENCH_CHECK(fclose(copy) == 0);
    BENCH_CHECK(asprintf(&source, "#include \"%s\"\n%s", path, traffic_kernels) > 0);
    rig_start(source, NULL);
    free(source);
    remove(path);
}

static void start(const char *plant_name)
{
    for (const plant *each = plants; each < plants + BENCH_COUNT(plants); each++) {
        if (strcmp(each->name, plant_name) != 0) continue;
        start_with_plant(each);
        return;
    }
    if (strcmp(plant_name, "none") != 0) bench_fail("no plant is named \"%s\"", plant_name);
    rig_start(traffic_kernels, NULL);
}

static void name_failed_seed(void)
{
    if (running_seed) printf("Caught by the episode of seed %lu\n", running_seed);
}

int main(int argc, char **argv)
{
    int operand = bench_start(argc, argv,
                              "Runs the episodes of seeds FIRST to LAST on the simulated GPU.\n"
                              "PLANT puts a race into a copy of the heap: none, retire or mark.",
                              "[PLANT [LAST [FIRST]]]");
    start(operand < argc ? argv[operand] : "none");
    unsigned long last = operand + 1 < argc ? rig_number(argv[operand + 1]) : QUICK_EPISODES;
    unsigned long first = operand + 2 < argc ? rig_number(argv[operand + 2]) : 1;
    episode self = {.posts = rig_memory(2 * sizeof *self.posts),
                    .plan = rig_memory(sizeof *self.plan)};

    /* A plant must be a race: one that breaks even a lone work-item does not count as caught. */
    self.alone = true;
    for (uint64_t seed = 1; seed <= LONE_EPISODES; seed++)
        run_episode(&self, seed);
    self.alone = false;
    schedules = 0;

    atexit(name_failed_seed);
    for (running_seed = first; running_seed <= last; running_seed++)
        run_episode(&self, running_seed);
    running_seed = 0;

    printf("%lu schedules, with %lu refused mallocs and %lu checks of mc_heap_available\n",
           schedules, refusals, availability_checks);
    BENCH_CHECK(schedules < 1000 || (refusals && availability_checks));
    rig_free(self.posts);
    rig_free(self.plan);
    rig_stop();
    return 0;
}

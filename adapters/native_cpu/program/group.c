/* A span of groups starts as a plain loop on the thread's stack. The first item to reach a barrier
 * becomes the leader, and each other item gets a fibre, on which it loops over the rest of the
 * span. All form a ring, and a barrier is a switch to the next in it, so an item resumes only when
 * each other one has had its turn. */
#include "group.h"

#include <pthread.h>
#include <stdlib.h>

#include "fibre.h"

typedef struct crew crew;

typedef struct member {
    cpu_fibre fibre; /* first, so that one converts to the other */
    struct member *next;
    crew *crew;
} member;

/* A thread's fibres, kept from one launch to the next. */
struct crew {
    mc_cpu_call call; /* first, likewise */
    mc_cpu_entry *entry;
    member *running; /* NULL until the span's first barrier */
    size_t first_group;
    uint32_t leading_item;
    cpu_stacks stacks;
    uint32_t created; /* members with a fibre; they are the first ones */
    member leader;
    member members[]; /* one for each stack and item */
};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t crew_key;
static bool have_key;

static void pass_on(crew *team)
{
    member *from = team->running;
    team->running = from->next;
    cpu_fibre_switch(&from->fibre, &from->next->fibre);
}

/* Items before the leader had ended their first group before the ring was formed. Once the leader
 * is through the span, the fibres are left where they are: returning would cost a round. */
static void serve(cpu_fibre *from)
{
    crew *team = ((member *)from)->crew;
    cpu_fibre_begin(&team->running->fibre, from);
    mc_cpu_call *call = &team->call;
    uint32_t item = (uint32_t)(team->running - team->members);
    while (item < team->leading_item && call->mc_group == team->first_group)
        pass_on(team);
    team->entry(call, call->mc_group, call->mc_end_group, item, item + 1);
    for (;;)
        pass_on(team);
}

static __attribute__((noinline)) void form_ring(crew *team, size_t group, uint32_t leading_item)
{
    uint32_t count = team->call.mc_items;
    for (; team->created < count; team->created++) {
        cpu_fibre_create(&team->members[team->created].fibre, &team->stacks, team->created);
        team->members[team->created].crew = team;
    }
    for (uint32_t i = 0; i < count; i++) {
        cpu_fibre_restart(&team->members[i].fibre, serve);
        team->members[i].next = &team->members[i + 1 < count ? i + 1 : 0];
    }
    team->leader.next = team->members[leading_item].next;
    team->members[(leading_item ? leading_item : count) - 1].next = &team->leader;

    team->first_group = team->call.mc_group = group;
    team->leading_item = team->call.mc_ended = leading_item;
    team->running = &team->leader;
    pass_on(team);
}

/* Both ways are tail calls: a return after a switch would be predicted for the fibre that left. */
static void meet(mc_cpu_call *call, size_t group, uint32_t item)
{
    crew *team = (crew *)call;
    if (team->running)
        pass_on(team);
    else
        form_ring(team, group, item);
}

/* One more round brings every item out of the kernel's code. */
static void part(mc_cpu_call *call)
{
    crew *team = (crew *)call;
    if (team->running != &team->leader) return;
    if (cpu_fibres_must_return()) pass_on(team);
    team->running = NULL;
}

static void disband(void *data)
{
    crew *team = data;
    if (!team) return;
    for (uint32_t i = 0; i < team->created; i++)
        cpu_fibre_destroy(&team->members[i].fibre);
    cpu_stacks_destroy(&team->stacks);
    free(team);
}

static void create_key(void)
{
    have_key = pthread_key_create(&crew_key, disband) == 0;
}

/* Replaces the thread's crew by one with `count` members. */
static mc_status recruit(uint32_t count, bool optional, crew **team)
{
    disband(*team);
    pthread_setspecific(crew_key, NULL);
    crew *made = calloc(1, sizeof *made + count * sizeof(member));
    if (!made) return kit_fail_host_memory();
    mc_status status = cpu_stacks_create(&made->stacks, count, optional);
    if (status != MC_OK) {
        free(made);
        return status;
    }
    if (pthread_setspecific(crew_key, made) != 0) {
        disband(made);
        return kit_fail_host_memory();
    }
    made->leader.crew = made;
    *team = made;
    return MC_OK;
}

mc_status cpu_group_prepare(const mc_cpu_call *model, mc_cpu_entry *entry, bool optional,
                            mc_cpu_call **call)
{
    pthread_once(&key_once, create_key);
    if (!have_key) return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the process has no thread key left");
    crew *team = pthread_getspecific(crew_key);
    if (!team || team->stacks.count < model->mc_items)
        KIT_TRY(recruit(model->mc_items, optional, &team));
    team->entry = entry;
    team->call = *model;
    team->call.mc_meet = meet;
    team->call.mc_part = part;
    *call = &team->call;
    return MC_OK;
}

/* A group starts as a plain loop on the thread's stack. The first item to reach a barrier becomes
 * the leader: those before it have ended, and those after it each get a fibre. All form a ring, and
 * a barrier is a switch to the next in it, so an item resumes only when each other one has reached
 * the barrier too. An item that ends leaves the ring, and holds nobody up. */
#include "group.h"

#include <pthread.h>
#include <stdlib.h>

#include "fibre.h"

typedef struct crew crew;

typedef struct member {
    cpu_fibre fibre; /* first, so that one converts to the other */
    struct member *next, *previous;
    crew *crew;
    void (*step)(struct member *self); /* what its fibre does next */
    uint32_t item;
} member;

/* A thread's fibres, kept from one launch to the next. */
struct crew {
    mc_cpu_call call; /* first, likewise */
    mc_cpu_entry *entry;
    member *running; /* NULL until the group's first barrier */
    size_t group;
    cpu_stacks stacks;
    uint32_t created; /* members with a fibre; they are the first ones */
    member leader;
    member members[]; /* one for each stack: item i is member i - 1 */
};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t crew_key;
static bool have_key;

/* A group's stacks outgrow the nearest cache and TLB, so each is fetched a turn ahead. */
static void pass_on(crew *team, member *from)
{
    uintptr_t frames = (uintptr_t)from->next->next->fibre.resume;
    __builtin_prefetch((const void *)frames);
    __builtin_prefetch((const void *)(frames + 64));
    team->running = from->next;
    cpu_fibre_switch(&from->fibre, &from->next->fibre);
}

static void run_item(member *self);

static void leave_ring(member *self)
{
    self->step = run_item;
    self->previous->next = self->next;
    self->next->previous = self->previous;
    pass_on(self->crew, self);
}

static void run_item(member *self)
{
    crew *team = self->crew;
    self->step = leave_ring;
    team->entry(&team->call, team->group, team->group + 1, self->item, self->item + 1);
}

/* Both steps end in tail calls, and share this call site. A processor predicts that an item returns
 * to where the fibre before it made its last call, and is then right. */
static void serve(cpu_fibre *from)
{
    cpu_fibre_begin(from);
    member *self = ((member *)from)->crew->running;
    for (self->step = run_item;;)
        self->step(self);
}

static __attribute__((noinline)) void form_ring(crew *team, size_t group, uint32_t leading_item)
{
    uint32_t count = team->call.mc_items - 1;
    for (; team->created < count; team->created++) {
        cpu_fibre_create(&team->members[team->created].fibre, &team->stacks, team->created, serve);
        team->members[team->created].crew = team;
        team->members[team->created].item = team->created + 1;
    }
    member *last = &team->leader;
    for (uint32_t i = leading_item; i < count; i++) {
        last->next = &team->members[i];
        team->members[i].previous = last;
        last = last->next;
    }
    last->next = &team->leader;
    team->leader.previous = last;
    team->group = group;
    team->running = &team->leader;
}

static void meet(mc_cpu_call *call, size_t group, uint32_t item)
{
    crew *team = (crew *)call;
    if (!team->running) form_ring(team, group, item);
    if (team->running->next != team->running) pass_on(team, team->running);
}

static void part(mc_cpu_call *call)
{
    crew *team = (crew *)call;
    member *leader = &team->leader;
    if (team->running != leader) return;
    while (leader->next != leader)
        pass_on(team, leader);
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

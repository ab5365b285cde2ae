#include "torch_parking.h"

#include <pthread.h>
#include <sys/queue.h>

#include "queue.h"

#define BUCKETS 1021

/* This bounds the time that an allocation spends on asking after events that are not ready. */
#define MISSES_PER_VISIT 4

typedef struct use {
    struct use *next;
    void *block;
    torch_stream *user;
    mc_event *end; /* recorded when the block is dropped */
} use;

typedef struct parked {
    TAILQ_ENTRY(parked) link;
    void *block;
    mc_pool *pool;
    use *uses;
    bool is_unordered; /* an end could not be recorded, so only waiting for the devices will do */
} parked;

TAILQ_HEAD(parked_list, parked);

typedef struct parking {
    struct parking *next;
    struct parked_list blocks;
    _Atomic bool is_occupied;
} parking;

/* All is under the lock. Peeking at an atomic without it orders nothing: a use happens before its
 * block is dropped, and a parked block that is missed waits for the next visit. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static use *_Atomic live_uses[BUCKETS];
static parking *parkings;

static use *_Atomic *bucket_of(void *block)
{
    return &live_uses[(uintptr_t)block % BUCKETS];
}

static mc_status add_use(void *block, torch_stream *user)
{
    for (const use *each = *bucket_of(block); each; each = each->next)
        if (each->block == block && each->user == user) return MC_OK;
    use *added = malloc(sizeof *added);
    if (!added) return MC_ERROR_OUT_OF_MEMORY;
    *added = (use){*bucket_of(block), block, user, NULL};
    *bucket_of(block) = added;
    return MC_OK;
}

mc_status parking_note_use(void *block, torch_stream *user)
{
    return LOCKED(&lock, add_use(block, user));
}

static use *take_uses(void *block)
{
    use *taken = NULL, *first = *bucket_of(block);
    for (use **link = &first, *each; (each = *link);) {
        if (each->block != block) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        each->next = taken;
        taken = each;
    }
    *bucket_of(block) = first;
    return taken;
}

static mc_status record_end(use *self)
{
    mc_queue *queue;
    TRY(mc_event_create(self->user->device->device, &self->end));
    TRY(torch_stream_enter(self->user, &queue));
    mc_status status = mc_event_record(self->end, queue);
    torch_stream_leave(self->user, queue);
    return status;
}

static void forget_uses(use *first)
{
    for (use *next; first; first = next) {
        next = first->next;
        mc_event_destroy(first->end);
        free(first);
    }
}

static parking *parking_of(torch_stream *home)
{
    parking *self = home->parking;
    if (self || !(self = calloc(1, sizeof *self))) return self;
    TAILQ_INIT(&self->blocks);
    self->next = parkings;
    home->parking = parkings = self;
    return self;
}

static bool park(parked *self, torch_stream *home)
{
    parking *place = parking_of(home);
    if (!place) return false;
    TAILQ_INSERT_TAIL(&place->blocks, self, link);
    place->is_occupied = true;
    return true;
}

void parking_drop(void *block, torch_stream *home)
{
    use *uses = *bucket_of(block) ? LOCKED(&lock, take_uses(block)) : NULL;
    if (!uses && home->lasting) {
        mc_free(home->lasting, block);
        return;
    }
    parked *self = malloc(sizeof *self);
    if (self) {
        *self = (parked){.block = block, .pool = home->device->pool, .uses = uses};
        for (use *each = uses; each; each = each->next)
            self->is_unordered |= each->user != home && record_end(each) != MC_OK;
        if (LOCKED(&lock, park(self, home))) return;
    }
    forget_uses(uses); /* a block that cannot be ordered is better lost than reused */
    free(self);
}

static bool is_ready(const parked *self)
{
    bool finished = !self->is_unordered;
    for (const use *each = self->uses; each && finished; each = each->next)
        if (each->end && mc_event_query(each->end, &finished) != MC_OK) return false;
    return finished;
}

static void dispose(parked *self)
{
    forget_uses(self->uses);
    free(self);
}

void parking_collect(torch_stream *home, mc_queue *queue)
{
    parking *place = home->parking;
    if (!place || !place->is_occupied) return;
    struct parked_list missed = TAILQ_HEAD_INITIALIZER(missed);
    pthread_mutex_lock(&lock);
    parked *each;
    for (int misses = 0; misses < MISSES_PER_VISIT && (each = TAILQ_FIRST(&place->blocks));) {
        TAILQ_REMOVE(&place->blocks, each, link);
        if (is_ready(each)) {
            mc_free(queue, each->block);
            dispose(each);
        } else {
            TAILQ_INSERT_TAIL(&missed, each, link);
            misses++;
        }
    }
    TAILQ_CONCAT(&place->blocks, &missed, link);
    place->is_occupied = !TAILQ_EMPTY(&place->blocks);
    pthread_mutex_unlock(&lock);
}

bool parking_clear(void)
{
    struct parked_list all = TAILQ_HEAD_INITIALIZER(all);
    pthread_mutex_lock(&lock);
    for (parking *place = parkings; place; place = place->next) {
        TAILQ_CONCAT(&all, &place->blocks, link);
        place->is_occupied = false;
    }
    pthread_mutex_unlock(&lock);
    if (TAILQ_EMPTY(&all)) return false;

    for (const torch_device *each = torch_devices(); each; each = each->next)
        wait_for_all_streams(each->device);
    for (parked *each = TAILQ_FIRST(&all), *next; each; each = next) {
        next = TAILQ_NEXT(each, link);
        mc_pool_free(each->pool, each->block);
        dispose(each);
    }
    return true;
}

/* Quicksort on several threads. They partition the longest spans together, until there is about one
 * for each. Then each goes its own way, and leaves the spans that it cuts off for any to take. */
#include <pthread.h>
#include <stdalign.h>
#include <string.h>

#include "job.h"

#define MAX_PIECES 64
#define MAX_WAITING 256
#define SPANS_PER_THREAD 32
#define SWAP_BYTES 256

typedef struct {
    const sort_kernels *kernels;
    size_t key_size;
    size_t shared_above, cut_above; /* lengths of spans */
    pthread_mutex_t lock;           /* over the rest */
    pthread_cond_t changed;
    size_t cutters; /* threads that may add spans */
    size_t waiting_count;
    sort_span waiting[MAX_WAITING];
} team;

/* Each piece is partitioned alone. Then the keys on the wrong side of `front` change places. */
typedef struct {
    const team *team;
    const sort_span *span;
    int64_t pivot;
    size_t pieces, front, strays;
    size_t cuts[MAX_PIECES]; /* where each piece's keys above the pivot start */
} joint_partition;

typedef struct {
    size_t first, count;
} run;

static size_t piece_start(const joint_partition *joint, size_t piece)
{
    return sort_part_start(joint->span->count, joint->pieces, piece);
}

static void partition_piece(void *data, size_t piece)
{
    joint_partition *joint = data;
    size_t first = piece_start(joint, piece);
    sort_span span = *joint->span;
    span.keys += first * joint->team->key_size;
    span.count = piece_start(joint, piece + 1) - first;
    joint->cuts[piece] = first + joint->team->kernels->partition(&span, joint->pivot);
}

/* A piece's keys that lie in the back and belong in the front, or the other way round. */
static run strays_of(const joint_partition *joint, size_t piece, bool in_back)
{
    size_t first = in_back ? piece_start(joint, piece) : joint->cuts[piece];
    size_t end = in_back ? joint->cuts[piece] : piece_start(joint, piece + 1);
    if (in_back && first < joint->front) first = joint->front;
    if (!in_back) end = kit_smaller(end, joint->front);
    return (run){first, end > first ? end - first : 0};
}

/* The adjacent strays from the one with that number on. */
static run find_strays(const joint_partition *joint, size_t number, bool in_back)
{
    for (size_t piece = 0;; piece++) {
        run strays = strays_of(joint, piece, in_back);
        if (number < strays.count) return (run){strays.first + number, strays.count - number};
        number -= strays.count;
    }
}

SORT_INLINE void swap_few(char *first, char *second, size_t size)
{
    char held[SWAP_BYTES];
    memcpy(held, first, size);
    memcpy(first, second, size);
    memcpy(second, held, size);
}

static void swap_strays(void *data, size_t part)
{
    const joint_partition *joint = data;
    size_t number = sort_part_start(joint->strays, joint->pieces, part);
    size_t end = sort_part_start(joint->strays, joint->pieces, part + 1);
    size_t key_size = joint->team->key_size;
    while (number < end) {
        run front = find_strays(joint, number, false), back = find_strays(joint, number, true);
        size_t count = kit_smaller(end - number, kit_smaller(front.count, back.count));
        char *first = joint->span->keys + front.first * key_size;
        char *second = joint->span->keys + back.first * key_size;
        size_t size = count * key_size, done = 0;
        for (; size - done >= SWAP_BYTES; done += SWAP_BYTES)
            swap_few(first + done, second + done, SWAP_BYTES);
        swap_few(first + done, second + done, size - done);
        number += count;
    }
}

static size_t partition_jointly(const team *crew, const sort_span *span, int64_t pivot)
{
    joint_partition joint = {crew, span, pivot,
                             .pieces = kit_smaller(sort_threads_for(span->count), MAX_PIECES)};
    cpu_each_piece(joint.pieces, partition_piece, &joint);
    for (size_t piece = 0; piece < joint.pieces; piece++)
        joint.front += joint.cuts[piece] - piece_start(&joint, piece);
    for (size_t piece = 0; piece < joint.pieces; piece++)
        joint.strays += strays_of(&joint, piece, false).count;
    cpu_each_piece(joint.pieces, swap_strays, &joint);
    return joint.front;
}

/* Leaves the span for any thread, or sorts it if too many are waiting. */
static void offer(team *crew, sort_span span)
{
    pthread_mutex_lock(&crew->lock);
    bool has_room = crew->waiting_count < MAX_WAITING;
    if (has_room) crew->waiting[crew->waiting_count++] = span;
    pthread_mutex_unlock(&crew->lock);
    if (has_room)
        pthread_cond_signal(&crew->changed);
    else
        crew->kernels->quicksort(&span);
}

/* Makes the caller a cutter, unless no span is left or can come. */
static bool take(team *crew, sort_span *span)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->waiting_count == 0 && crew->cutters)
        pthread_cond_wait(&crew->changed, &crew->lock);
    bool found = crew->waiting_count;
    if (found) *span = crew->waiting[--crew->waiting_count];
    crew->cutters += found;
    pthread_mutex_unlock(&crew->lock);
    return found;
}

static void stop_cutting(team *crew)
{
    pthread_mutex_lock(&crew->lock);
    if (--crew->cutters == 0) pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

static void sort_waiting_spans(void *data, __attribute__((unused)) size_t part)
{
    team *crew = data;
    const sort_kernels *kernels = crew->kernels;
    for (sort_span span; take(crew, &span);) {
        for (int64_t pivot; span.count > crew->cut_above && kernels->choose_pivot(&span, &pivot);)
            offer(crew,
                  sort_span_cut(&span, crew->key_size, pivot, kernels->partition(&span, pivot)));
        stop_cutting(crew);
        kernels->quicksort(&span);
    }
}

static void cut_jointly(team *crew, sort_span span)
{
    for (int64_t pivot; span.count > crew->shared_above;) {
        if (!crew->kernels->choose_pivot(&span, &pivot)) return;
        size_t front = partition_jointly(crew, &span, pivot);
        cut_jointly(crew, sort_span_cut(&span, crew->key_size, pivot, front));
    }
    offer(crew, span);
}

/* Ranks are unsigned and words are signed, which a float's own sign already allows for. */
static sort_span span_of(const sort_job *job, size_t first, size_t count)
{
    const sort_ranking *ranking = &job->ranking;
    uint64_t sign = ranking->mask / 2 + 1;
    char *keys = job->arrays.keys + first * ranking->key_size;
    if (ranking->infinity)
        return sort_span_of(keys, count, ranking->key_size, ranking->flip, sign - 1);
    return sort_span_of(keys, count, ranking->key_size, ranking->flip ^ sign, 0);
}

static void sort_alone(const void *data, size_t first, size_t count,
                       __attribute__((unused)) size_t thread)
{
    const sort_job *job = data;
    sort_span span = span_of(job, first, count);
    /* A tally asks for the workers, so it is not for one of them to start. */
    if (count < SORT_ITEMS_PER_THREAD || sort_threads_for(job->count) > 1 ||
        !sort_by_tally(job, span))
        job->kernels->quicksort(&span);
}

static void sort_batch(const void *data, const uint64_t *starts, size_t ranges)
{
    const sort_job *job = data;
    alignas(SORT_LINE) char held[SORT_BATCH * sizeof(uint64_t)];
    sort_arrays home = sort_arrays_at(job->arrays, starts[0]),
                copy = {held, held, home.key_size, 0};
    sort_copy(copy, home, starts[ranges] - starts[0], 1);
    sort_gather_tiny(job, home, copy, starts, ranges);
}

static void sort_jointly(const void *data, size_t first, size_t count)
{
    const sort_job *job = data;
    if (sort_by_tally(job, span_of(job, first, count))) return;
    size_t threads = sort_threads_for(count), fair_share = count / threads;
    _Static_assert(SORT_ITEMS_PER_THREAD / SPANS_PER_THREAD >= SORT_LEAST_PARTITION,
                   "spans that are cut must be long enough to partition");
    team crew = {job->kernels,
                 job->ranking.key_size,
                 .shared_above = fair_share + fair_share / 2,
                 .cut_above = fair_share / SPANS_PER_THREAD,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER};
    cut_jointly(&crew, span_of(job, first, count));
    cpu_each_piece(threads, sort_waiting_spans, &crew);
    pthread_cond_destroy(&crew.changed);
    pthread_mutex_destroy(&crew.lock);
}

bool sort_stability_is_moot(const sort_job *job)
{
    const sort_ranking *ranking = &job->ranking;
    if (job->arrays.value_size || sort_bit_length(ranking->mask) < 8 * ranking->key_size)
        return false;
    return !ranking->infinity ||
           !sort_take_survey(job, job->arrays.keys, job->count, sort_threads_for(job->count))
                .ambiguous;
}

bool sort_without_scratch(const sort_job *job)
{
    size_t threads = sort_threads_for(job->count);
    if (sort_is_sorted(job, job->arrays.keys, job->count, threads)) return true;
    if (!job->kernels->quicksort || job->ranking.key_size < sizeof(uint32_t) ||
        !sort_stability_is_moot(job))
        return false;
    sort_each_range(
        job, (sort_ranges){job->offsets, job->segments, sort_batch, sort_alone, sort_jointly, job});
    return true;
}

/* What the traffic kernels and their hosts share. Blocks change hands through mailboxes, which name
 * a block by its distance from the heap in units of 16 bytes; 0 is an empty mailbox. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#define TRAFFIC_MAILBOXES 256

/* One heap's mailboxes, and the figures that its users expect it to report. */
typedef struct {
    uint32_t mailboxes[TRAFFIC_MAILBOXES];
    uint32_t failed_mallocs;
    uint32_t bad_frees;
    uint32_t wrong_blocks; /* misaligned, too short, not zeroed, or changed by a stranger */
} traffic_post;

typedef struct {
    uint32_t seed;
    uint32_t rounds;
    uint32_t mailboxes; /* in use; with 0 and `plain`, nothing but the heap orders the items */
    uint32_t least;     /* bytes, 12 or more */
    uint32_t doublings; /* sizes are below least << doublings; with 0, all are `least` */
    uint32_t plain;     /* only malloc and free, so that warps stay together */
} traffic_plan;

/* What "exhaust" leaves. */
typedef struct {
    uint32_t served;
    uint32_t refused_size; /* of the first refusal */
} traffic_haul;

#endif

/* Segmented reductions. */
#include <string.h>

#include "algorithms.h"

typedef enum { TINY, MIXED, ONE_AMONG_EMPTY, LAYOUTS } layout;

static size_t draw_length(layout kind, size_t segment, size_t segments, size_t n)
{
    if (kind == ONE_AMONG_EMPTY) return segment == segments / 2 ? n : 0;
    if (kind == TINY) return next_random() % 3;
    if (segment % 7 == 1) return 0;
    return next_random() % (segment % 64 == 20 ? n / 4 + 1 : 100);
}

/* Mixed segments leave out items at both ends. */
static uint64_t *draw_offsets(layout kind, size_t segments, size_t n)
{
    uint64_t *offsets = guarded((segments + 1) * sizeof *offsets);
    size_t margin = kind == MIXED ? n / 5 : 0;
    offsets[0] = margin;
    for (size_t i = 0; i < segments; i++) {
        size_t end = offsets[i] + draw_length(kind, i, segments, n);
        offsets[i + 1] = end < n - margin ? end : n - margin;
    }
    return offsets;
}

static void check_layout(mc_op op, const void *in, size_t n, layout kind)
{
    size_t segments = kind == MIXED ? 300 : n, out_bytes = segments * size_of(op.element.type);
    uint64_t *offsets = draw_offsets(kind, segments, n);
    void *out = guarded(out_bytes);
    memset(out, 0x5a, out_bytes);
    OK(mc_segmented_reduce(queue, op, in, n, offsets, segments, out));
    number identity = identity_of(op);
    for (size_t segment = 0; segment < segments; segment++) {
        number total = identity;
        for (size_t i = offsets[segment]; i < offsets[segment + 1]; i++)
            total = fold_item(op, total, in, i);
        expect_result(op, out, segment, total, n);
    }
    release(out, out_bytes);
    release(offsets, (segments + 1) * sizeof *offsets);
}

static void check_segments(mc_op op, size_t n)
{
    void *in = random_items(op, n);
    for (layout kind = TINY; kind < LAYOUTS; kind++)
        check_layout(op, in, n, kind);
    release(in, n * size_of(op.input));
}

ON_EVERY_PATH(segments_match_a_serial_loop)
{
    for_each_operator(check_segments);
}

/* Both arrays lie between items that would show in a result, or be changed by a stray one. */
ON_EVERY_PATH(bad_offsets_stay_within_the_arrays)
{
    mc_op op = mc_max(MC_U32);
    for (size_t n = 1; n < MIB; n *= 23) {
        uint32_t *in = guarded((n + 1) * sizeof *in), *out = guarded((n + 1) * sizeof *out);
        uint64_t *offsets = guarded((n + 1) * sizeof *offsets);
        in[0] = 1;
        for (size_t one_in = 1; one_in <= 10000; one_in *= 10) {
            for (size_t i = 0; i <= n; i++) {
                uint64_t wild = next_random() % 2 ? next_random() % n : -(next_random() % 3);
                offsets[i] = next_random() % one_in ? i : wild;
                out[i] = 2;
            }
            OK(mc_segmented_reduce(queue, op, in + 1, n, offsets, n, out + 1));
            cr_assert(out[0] == 2 && memcmp(in + 1, out + 1, n * sizeof *out) == 0);
        }
    }
}

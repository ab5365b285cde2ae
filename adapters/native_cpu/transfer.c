/* Copies and fills. Large ones are shared among the workers, since one core cannot use all of the
 * memory's bandwidth, nor take page faults fast enough. */
#include <string.h>
#include <wchar.h>

#include "numbers.h"
#include "slots.h"
#include "stream.h"
#include "workers.h"

#define PARALLEL_BYTES ((size_t)1 << 20)
#define PIECE_BYTES ((size_t)256 << 10)

/* A transfer is cut into pieces: parts of a long row, or several short rows. */
typedef struct {
    char *to;
    const char *from; /* NULL for a fill */
    uint32_t word;    /* of a fill: the pattern, repeated */
    size_t to_pitch, from_pitch, width, height;
    size_t pieces_per_row, rows_per_piece; /* at least one of them is 1 */
} transfer;

/* The pattern's size divides the address, so the word reads the same from any aligned place. */
static void fill(char *to, uint32_t word, size_t size)
{
    _Static_assert(sizeof(wchar_t) == sizeof word, "wmemset must fill with 32-bit words");
    if (word == (word & 0xff) * 0x01010101U) {
        memset(to, (int)(word & 0xff), size);
        return;
    }
    size_t head = (uintptr_t)to % sizeof word, tail = (size - head) % sizeof word;
    memcpy(to, &word, head);
    wmemset((wchar_t *)(to + head), (wchar_t)word, (size - head) / sizeof word);
    memcpy(to + size - tail, &word, tail);
}

static void move(const transfer *job, size_t row, size_t end_row, size_t offset, size_t size)
{
    for (; row < end_row; row++) {
        char *to = job->to + row * job->to_pitch + offset;
        if (job->from)
            memcpy(to, job->from + row * job->from_pitch + offset, size);
        else
            fill(to, job->word, size);
    }
}

static void move_pieces(void *data, cpu_share *share)
{
    const transfer *job = data;
    for (size_t piece, end; cpu_share_claim(share, &piece, &end);) {
        while (piece < end) {
            size_t row = piece / job->pieces_per_row * job->rows_per_piece;
            size_t column = piece % job->pieces_per_row;
            size_t count = kit_smaller(end - piece, job->pieces_per_row - column);
            size_t offset = column * PIECE_BYTES;
            move(job, row, kit_smaller(row + job->rows_per_piece, job->height), offset,
                 kit_smaller(count * PIECE_BYTES, job->width - offset));
            piece += count;
        }
    }
}

static mc_status run(mc_stream *stream, transfer *job)
{
    KIT_TRY(cpu_turn_begin(stream));
    if (job->width * job->height < PARALLEL_BYTES) {
        move(job, 0, job->height, 0, job->width);
    } else {
        job->pieces_per_row = (job->width - 1) / PIECE_BYTES + 1;
        job->rows_per_piece = job->width < PIECE_BYTES ? PIECE_BYTES / job->width : 1;
        size_t bands = (job->height - 1) / job->rows_per_piece + 1;
        cpu_workers_run(bands * job->pieces_per_row, SIZE_MAX, move_pieces, job);
    }
    cpu_turn_end(stream);
    return MC_OK;
}

mc_status cpu_stream_copy_2d(mc_stream *stream, void *to, size_t to_pitch, const void *from,
                             size_t from_pitch, size_t width, size_t height)
{
    transfer job = {.to = to,
                    .from = from,
                    .to_pitch = to_pitch,
                    .from_pitch = from_pitch,
                    .width = width,
                    .height = height};
    return run(stream, &job);
}

mc_status cpu_stream_copy(mc_stream *stream, void *to, const void *from, size_t size)
{
    return cpu_stream_copy_2d(stream, to, size, from, size, size, 1);
}

mc_status cpu_stream_fill(mc_stream *stream, void *to, const void *pattern, size_t pattern_size,
                          size_t size)
{
    transfer job = {.to = to, .width = size, .height = 1};
    for (size_t i = 0; i < sizeof job.word; i++)
        ((char *)&job.word)[i] = ((const char *)pattern)[i & (pattern_size - 1)];
    return run(stream, &job);
}

/* Nothing migrates here, so there is nothing to hint at. */
mc_status cpu_stream_prefetch(CPU_UNUSED mc_stream *stream, CPU_UNUSED const void *ptr,
                              CPU_UNUSED size_t size, CPU_UNUSED mc_direction direction)
{
    return MC_OK;
}

mc_status cpu_raw_advise(CPU_UNUSED mc_context *context, CPU_UNUSED const void *ptr,
                         CPU_UNUSED size_t size, CPU_UNUSED mc_advice advice)
{
    return MC_OK;
}

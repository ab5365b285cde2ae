#include "trace_file.h"

#include <ctype.h>
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FROM_THE_START 0
#define TO_THE_END UINT64_MAX

/* Both formats come down to these. An event log's clock is its line number. */
typedef struct {
    uint64_t lower, upper, size;
} lifetime;

typedef struct {
    const char *path;
    size_t line_number;
    char *fields; /* what is left of the line */
    lifetime *blocks;
    size_t count, capacity;
    void *live; /* a tree of live_block */
} reader;

typedef struct {
    uint64_t address;
    size_t index;
} live_block;

static void require(const reader *in, bool condition, const char *problem)
{
    if (!condition) bench_fail("%s:%zu: %s", in->path, in->line_number, problem);
}

static const char *next_field(reader *in)
{
    require(in, in->fields != NULL, "a column is missing");
    return strsep(&in->fields, ",");
}

static uint64_t next_number(reader *in, int base)
{
    char *end;
    const char *field = next_field(in);
    errno = 0;
    uint64_t number = strtoull(field, &end, base);
    require(in, isxdigit((unsigned char)*field) && !*end && !errno, "a number is malformed");
    return number;
}

static void add_block(reader *in, lifetime block)
{
    require(in, block.size <= BENCH_MAX_SIZE, "the size is too large");
    require(in, in->count < BENCH_MAX_SLOTS, "there are too many blocks");
    if (in->count == in->capacity) {
        in->capacity = 2 * in->capacity + 1024;
        in->blocks = reallocarray(in->blocks, in->capacity, sizeof block);
        BENCH_CHECK(in->blocks);
    }
    in->blocks[in->count++] = block;
}

static void read_lifetime(reader *in)
{
    lifetime block;
    next_field(in);
    block.lower = next_number(in, 10);
    block.upper = next_number(in, 10);
    block.size = next_number(in, 10);
    require(in, block.lower <= block.upper, "the block ends before it starts");
    if (block.size && block.lower < block.upper) add_block(in, block);
}

static int by_address(const void *left, const void *right)
{
    uint64_t a = ((const live_block *)left)->address, b = ((const live_block *)right)->address;
    return (a > b) - (a < b);
}

static void note_allocation(reader *in, uint64_t address, uint64_t size)
{
    live_block *block = bench_array(1, sizeof *block);
    *block = (live_block){address, in->count};
    live_block **stored = tsearch(block, &in->live, by_address);
    BENCH_CHECK(stored);
    require(in, *stored == block, "the address is live already");
    add_block(in, (lifetime){in->line_number, TO_THE_END, size});
}

static void note_free(reader *in, uint64_t address, uint64_t size)
{
    live_block key = {.address = address}, **found = tfind(&key, &in->live, by_address);
    if (!found) {
        add_block(in, (lifetime){FROM_THE_START, in->line_number, size});
        return;
    }
    live_block *block = *found;
    in->blocks[block->index].upper = in->line_number;
    tdelete(&key, &in->live, by_address);
    free(block);
}

static void read_event(reader *in)
{
    next_field(in);
    next_field(in);
    const char *action = next_field(in);
    if (strcmp(action, "allocate failure") == 0) return;
    bool allocates = strcmp(action, "allocate") == 0;
    require(in, allocates || strcmp(action, "free") == 0, "the action is unknown");
    uint64_t address = next_number(in, 16), size = next_number(in, 10);
    if (size) (allocates ? note_allocation : note_free)(in, address, size);
}

static void read_lines(reader *in, FILE *file)
{
    void (*read_row)(reader *) = NULL;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;) {
        in->line_number++;
        line[strcspn(line, "\r\n")] = '\0';
        in->fields = line;
        if (!*line) continue;
        if (read_row)
            read_row(in);
        else if (strcmp(line, "id,lower,upper,size") == 0)
            read_row = read_lifetime;
        else if (strcmp(line, "Thread,Time,Action,Pointer,Size,Stream") == 0)
            read_row = read_event;
        else
            require(in, false, "the header is that of neither an event log nor lifetimes");
    }
    free(line);
    require(in, !ferror(file), "the file cannot be read");
    require(in, in->count > 0, "there are no blocks");
}

static uint64_t time_of(const bench_step *step, const lifetime *blocks)
{
    return step->size ? blocks[step->slot].lower : blocks[step->slot].upper;
}

static int by_time(const void *left, const void *right, void *blocks)
{
    const bench_step *a = left, *b = right;
    if (time_of(a, blocks) != time_of(b, blocks))
        return time_of(a, blocks) < time_of(b, blocks) ? -1 : 1;
    if (!a->size != !b->size) return a->size ? 1 : -1;
    return (int)a->slot - (int)b->slot;
}

bench_trace bench_read_trace(const char *path)
{
    reader in = {.path = path};
    FILE *file = fopen(path, "re");
    if (!file) bench_fail("%s: %s", path, strerror(errno));
    read_lines(&in, file);
    fclose(file);
    tdestroy(in.live, free);

    bench_step *steps = bench_array(2 * in.count, sizeof *steps);
    for (size_t i = 0; i < in.count; i++) {
        steps[2 * i] = (bench_step){i, in.blocks[i].size};
        steps[2 * i + 1] = (bench_step){i, 0};
    }
    qsort_r(steps, 2 * in.count, sizeof *steps, by_time, in.blocks);
    uint64_t *sizes = bench_array(in.count, sizeof *sizes);
    bench_trace trace = {steps, in.count, bench_peak_live_bytes(steps, 2 * in.count, sizes)};
    free(sizes);
    free(in.blocks);
    return trace;
}

/* Edge lists. The reader ends the program to refuse one, so the linker sends errx here. */
#include <ctype.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "reader.h"

typedef struct {
    bool refused;
    char *edges; /* as a plain list, from malloc */
} reading;

static jmp_buf refusal;

/* A refusal has a line number, and nothing that steers a terminal. */
void __wrap_errx(int status, const char *format, ...)
{
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    const char *colon = strchr(message, ':');
    FUZZ_CHECK(status != 0 && colon && colon[1] >= '1' && colon[1] <= '9');
    for (const char *character = message; *character; character++)
        FUZZ_CHECK(!iscntrl((unsigned char)*character));
    longjmp(refusal, 1);
}

void __wrap_warnx(const char *format, ...)
{
    (void)format;
}

static bool list_edges(reader *input, FILE *list)
{
    if (setjmp(refusal)) return false;
    for (uint64_t ends[2]; read_edge(input, ends);)
        fprintf(list, "%" PRIu64 " %" PRIu64 "\n", ends[0], ends[1]);
    return true;
}

static reading read_bytes(const void *bytes, size_t size)
{
    char path[32];
    int file = memfd_create("edges", MFD_CLOEXEC);
    FUZZ_CHECK(write(file, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    reading result;
    size_t length;
    FILE *list = open_memstream(&result.edges, &length);
    reader *input = reader_open(path);
    result.refused = !list_edges(input, list);
    reader_close(input);
    fclose(list);
    close(file);
    return result;
}

static void expect_same(reading first, reading second)
{
    FUZZ_CHECK(first.refused == second.refused);
    FUZZ_CHECK(first.refused || strcmp(first.edges, second.edges) == 0);
    free(second.edges);
}

static reading read_with_line_ends(const uint8_t *data, size_t size, const char *line_end)
{
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    for (size_t i = 0; i < size; i++)
        if (data[i] == '\n')
            fputs(line_end, file);
        else
            fputc(data[i], file);
    fclose(file);
    reading result = read_bytes(text, length);
    free(text);
    return result;
}

/* Each id that was read stands in the file, so none has wrapped around or lost a digit's place. */
static void expect_spelled_out(const char *edges, const uint8_t *data, size_t size)
{
    for (size_t length; (length = strcspn(edges, " \n")); edges += length + 1)
        FUZZ_CHECK(memmem(data, size, edges, length));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    reading plain = read_bytes(data, size);
    expect_spelled_out(plain.edges, data, size);
    if (!plain.refused) expect_same(plain, read_bytes(plain.edges, strlen(plain.edges)));
    if (!memchr(data, '\r', size)) {
        expect_same(plain, read_with_line_ends(data, size, "\r\n"));
        expect_same(plain, read_with_line_ends(data, size, "\r"));
    }
    free(plain.edges);
    return 0;
}

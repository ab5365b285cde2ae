#include "output.h"

#include <stdio.h>
#include <string.h>

enum { BYTES_PER_LINE = 64 };

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file) err(EXIT_FAILURE, "cannot write %s", path);
    return file;
}

static void finish(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0) err(EXIT_FAILURE, "cannot write %s", path);
}

/* Compilers read a string many times faster than a list of numbers. */
static void write_as_code(FILE *file, const char *symbol, const kit_buffer *image)
{
    fprintf(file,
            "/* Made by mc-compile. */\n#include <stddef.h>\n"
            "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
            "extern const unsigned char %1$s[];\nextern const size_t %1$s_size;\n"
            "#ifdef __cplusplus\n}\n#endif\n"
            "const size_t %1$s_size = %2$zu;\nconst unsigned char %1$s[] =\n\"",
            symbol, image->size);
    for (size_t i = 0; i < image->size; i++)
        fprintf(file, "%s\\%o", i && i % BYTES_PER_LINE == 0 ? "\"\n\"" : "",
                (unsigned char)image->bytes[i]);
    fputs("\";\n", file);
}

void write_image(const char *path, const char *symbol, const kit_buffer *image)
{
    const char *bytes = text_of(image);
    FILE *file = create(path);
    if (symbol)
        write_as_code(file, symbol, image);
    else
        fwrite(bytes, 1, image->size, file);
    finish(file, path);
}

static void write_name(FILE *file, const char *name)
{
    for (; *name; name++)
        fprintf(file, "%s%c", *name == '$' ? "$" : strchr(" #", *name) ? "\\" : "", *name);
}

void write_dependencies(const char *path, const char *output, const text_list *files)
{
    FILE *file = create(path);
    write_name(file, output);
    fputc(':', file);
    for (size_t i = 0; i < list_count(files); i++) {
        fputc(' ', file);
        write_name(file, list_at(files, i));
    }
    fputc('\n', file);
    finish(file, path);
}

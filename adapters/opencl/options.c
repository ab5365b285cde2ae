/* OpenCL takes its options as one string, and no quoting works on every driver. So macros become
 * lines ahead of the source, and a folder with an awkward name is named through a descriptor. */
#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool needs_quoting(const char *text)
{
    return !*text || strpbrk(text, " \t\n\v\f\r\"'\\");
}

/* As with a C compiler's -D, a line break ends the value. The empty comment keeps a last
 * backslash, or a comment left open, from taking in what follows. */
static void write_macro(FILE *prelude, char action, const char *macro)
{
    int name_length = (int)strcspn(macro, "=\r\n");
    const char *value = macro[name_length] == '=' ? macro + name_length + 1 : "1";
    if (action == 'U')
        (void)fprintf(prelude, "#undef %.*s /**/\n", name_length, macro);
    else
        (void)fprintf(prelude, "#define %.*s %.*s /**/\n", name_length, macro,
                      (int)strcspn(value, "\r\n"), value);
}

/* As a C compiler does, it passes over a folder that is not there. */
static mc_status write_folder(FILE *flags, const char *folder, opencl_options *options)
{
    if (!needs_quoting(folder)) {
        (void)fprintf(flags, " -I %s", folder);
        return MC_OK;
    }
    int descriptor = open(folder, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? MC_OK : kit_fail(MC_ERROR_BUILD, "cannot open %s: %m", folder);
    options->folders[options->folder_count++] = descriptor;
    (void)fprintf(flags, " -I /proc/self/fd/%d", descriptor);
    return MC_OK;
}

static mc_status write_options(const mc_unit *unit, cl_version language, FILE *prelude, FILE *flags,
                               opencl_options *options)
{
    bool names_language = false;
    for (size_t i = 0; i < unit->option_count; i++) {
        const char *option = unit->options[i];
        if (option[0] != '-' || !option[1] || !strchr("DUI", option[1])) {
            if (needs_quoting(option))
                return kit_fail(MC_ERROR_BUILD, "OpenCL has no way to quote the option '%s'",
                                option);
            names_language |= strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0;
            (void)fprintf(flags, " %s", option);
            continue;
        }
        if (!option[2] && ++i == unit->option_count)
            return kit_fail(MC_ERROR_BUILD, "option %s lacks its value", option);
        const char *value = option[2] ? option + 2 : unit->options[i];
        if (option[1] == 'I')
            KIT_TRY(write_folder(flags, value, options));
        else
            write_macro(prelude, option[1], value);
    }
    if (!names_language)
        (void)fprintf(flags, " -cl-std=CL%u.%u", CL_VERSION_MAJOR(language),
                      CL_VERSION_MINOR(language));
    (void)fputs("#line 1\n", prelude);
    return MC_OK;
}

static bool close_text(FILE *stream)
{
    if (!stream) return false;
    bool complete = !ferror(stream);
    return fclose(stream) == 0 && complete;
}

mc_status opencl_translate_options(const mc_unit *unit, cl_version language,
                                   opencl_options *options)
{
    size_t prelude_size, flags_size;
    *options = (opencl_options){.folders = calloc(unit->option_count + 1, sizeof(int))};
    FILE *prelude = open_memstream(&options->prelude, &prelude_size);
    FILE *flags = open_memstream(&options->flags, &flags_size);
    mc_status status = prelude && flags && options->folders
                           ? write_options(unit, language, prelude, flags, options)
                           : kit_fail_host_memory();
    bool has_prelude = close_text(prelude) && options->prelude;
    bool has_flags = close_text(flags) && options->flags;
    return has_prelude && has_flags ? status : kit_fail_host_memory();
}

void opencl_release_options(opencl_options *options)
{
    for (size_t i = 0; i < options->folder_count; i++)
        close(options->folders[i]);
    free(options->folders);
    free(options->prelude);
    free(options->flags);
}

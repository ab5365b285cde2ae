/* OpenCL takes its options as one string, and no quoting works on every driver. So macros become
 * lines ahead of the source, and a folder with an awkward name is named through a descriptor. */
#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/buffer.h"

static bool needs_quoting(const char *text)
{
    return !*text || strpbrk(text, " \t\n\v\f\r\"'\\");
}

/* As with a C compiler's -D, a line break ends the value. The empty comment keeps a last
 * backslash, or a comment left open, from taking in what follows. */
static void write_macro(kit_buffer *prelude, char action, const char *macro)
{
    int name_length = (int)strcspn(macro, "=\r\n");
    const char *value = macro[name_length] == '=' ? macro + name_length + 1 : "1";
    if (action == 'U')
        kit_print(prelude, "#undef %.*s /**/\n", name_length, macro);
    else
        kit_print(prelude, "#define %.*s %.*s /**/\n", name_length, macro,
                  (int)strcspn(value, "\r\n"), value);
}

/* As a C compiler does, it passes over a folder that is not there. */
static mc_status write_folder(kit_buffer *flags, const char *folder, opencl_options *options)
{
    if (!needs_quoting(folder)) {
        kit_print(flags, " -I %s", folder);
        return MC_OK;
    }
    int descriptor = open(folder, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? MC_OK : kit_fail(MC_ERROR_BUILD, "cannot open %s: %m", folder);
    options->folders[options->folder_count++] = descriptor;
    kit_print(flags, " -I /proc/self/fd/%d", descriptor);
    return MC_OK;
}

static mc_status write_options(const mc_unit *unit, cl_version language, kit_buffer *prelude,
                               kit_buffer *flags, opencl_options *options)
{
    bool names_language = false;
    for (size_t i = 0; i < unit->option_count; i++) {
        const char *option = unit->options[i];
        if (option[0] != '-' || !option[1] || !strchr("DUI", option[1])) {
            if (needs_quoting(option))
                return kit_fail(MC_ERROR_BUILD, "OpenCL has no way to quote the option '%s'",
                                option);
            names_language |= strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0;
            kit_print(flags, " %s", option);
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
        kit_print(flags, " -cl-std=CL%u.%u", CL_VERSION_MAJOR(language),
                  CL_VERSION_MINOR(language));
    kit_print(prelude, "#line 1\n");
    return MC_OK;
}

mc_status opencl_translate_options(const mc_unit *unit, cl_version language,
                                   opencl_options *options)
{
    *options = (opencl_options){.folders = calloc(unit->option_count + 1, sizeof(int))};
    if (!options->folders) return kit_fail_host_memory();
    kit_buffer prelude = {0}, flags = {0};
    mc_status status = write_options(unit, language, &prelude, &flags, options);
    options->prelude = prelude.bytes;
    options->flags = flags.bytes;
    return prelude.failed || flags.failed ? kit_fail_host_memory() : status;
}

void opencl_release_options(opencl_options *options)
{
    for (size_t i = 0; i < options->folder_count; i++)
        close(options->folders[i]);
    free(options->folders);
    free(options->prelude);
    free(options->flags);
}

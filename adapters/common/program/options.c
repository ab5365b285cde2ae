#include "program/options.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\n\v\f\r"

/* Moves both cursors past one word. Gives the quote that it left open, or 0. */
static char copy_word(const char **from, char **to)
{
    char quote = 0;
    const char *at = *from;
    for (; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1] && strchr("\"'\\ ", at[1]))
            *(*to)++ = *++at;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *(*to)++ = *at;
    }
    *from = at;
    return quote;
}

static bool awaits_value(const char *word)
{
    return fnmatch("-[DUI]", word, 0) == 0;
}

static mc_status split(const char *text, char *to, kit_options *options)
{
    char *word = to;
    while (*(text += strspn(text, SPACES))) {
        char quote = copy_word(&text, &to);
        if (quote)
            return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the options leave a quote (%c) open",
                            quote);
        *to = '\0';
        if (to == word || awaits_value(word)) continue;
        options->words[options->count++] = word;
        if (fnmatch("-[!DUI]*", word, 0) == 0 &&
            (strstr(word, "include") || strstr(word, "imacros")))
            options->force_header = true;
        word = ++to;
    }
    if (to != word) return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the option %s has no value", word);
    return MC_OK;
}

mc_status kit_options_split(const char *text, kit_options *options)
{
    if (!text) text = "";
    size_t length = strlen(text);
    size_t most_words = length / 2 + 1;
    *options = (kit_options){.words = malloc(most_words * sizeof(char *) + length + 1)};
    if (!options->words) return kit_fail_host_memory();
    mc_status status = split(text, (char *)(options->words + most_words), options);
    if (status != MC_OK) {
        free(options->words);
        options->words = NULL;
    }
    return status;
}

static bool matches_any(const char *word, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], word, 0) == 0) return true;
    return false;
}

bool kit_options_are_self_contained(const kit_options *options)
{
    static const char *const known[] = {
        "-[DUOWfgm]*", "-w",       "-cl-*",   "-std=*",     "--std=*",          "-*use_fast_math",
        "-lineinfo",   "--fmad=*", "--ftz=*", "--prec-*=*", "--maxrregcount=*",
    };
    /* These pass other options on, read files, or depend on the machine or the time. */
    static const char *const exceptions[] = {
        "-W?,*",  "-f*=*",      "-f*profile*", "-fbranch-prob*", "-fmodules*",
        "-mllvm", "-m*native*", "*__DATE__*",  "*__TIME*",       "*__has_*",
    };
    for (size_t i = 0; i < options->count; i++)
        if (!matches_any(options->words[i], known, KIT_COUNT(known)) ||
            matches_any(options->words[i], exceptions, KIT_COUNT(exceptions)))
            return false;
    return true;
}

bool kit_is_private_macro(const char *name)
{
    return name[0] != '_' && strncmp(name, "MC_", 3) != 0 && strncmp(name, "mc_", 3) != 0 &&
           strncmp(name, "NDEBUG", 6) != 0;
}

static bool moves_into_source(const kit_options *options, const char *word)
{
    return !options->force_header && fnmatch("-[DU]?*", word, 0) == 0 &&
           kit_is_private_macro(word + 2);
}

/* As with gcc, a value ends with its first line. The empty comment keeps a last backslash from
 * joining the next. */
void kit_options_write_macros(const kit_options *options, kit_buffer *source)
{
    kit_print(source, "#line 1 \"<options>\"\n");
    for (size_t i = 0; i < options->count; i++) {
        if (!moves_into_source(options, options->words[i])) continue;
        const char *name = options->words[i] + 2;
        kit_print(source, "#undef %.*s /**/\n", (int)strcspn(name, "(=" SPACES), name);
        if (options->words[i][1] == 'U') continue;
        size_t head = strcspn(name, "=\r\n");
        const char *value = name[head] == '=' ? name + head + 1 : "1";
        kit_print(source, "#define %.*s %.*s /**/\n", (int)head, name, (int)strcspn(value, "\r\n"),
                  value);
    }
}

void kit_options_drop_macros(kit_options *options)
{
    size_t kept = 0;
    for (size_t i = 0; i < options->count; i++)
        if (!moves_into_source(options, options->words[i]))
            options->words[kept++] = options->words[i];
    options->count = kept;
}

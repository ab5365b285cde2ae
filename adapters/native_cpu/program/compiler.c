#include "compiler.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "glue.h"
#include "memory.h"
#include "module.h"
#include "slots.h"
#include "workshop.h"

#ifndef CPU_DEFAULT_COMPILER
#define CPU_DEFAULT_COMPILER "cc"
#endif

#define MAX_WORDS 32

/* The user's options come after these, and so win. -mtls-dialect=gnu2 must stay out: with glibc
 * 2.36, a loaded library's first thread-local access then clobbers vector registers. */
static const char *const flags[] = {
    "-std=gnu11",
    "-O3",
    "-fPIC",
    "-shared",
    "-pipe",
    "-fvisibility=hidden",
    "-fno-math-errno",
    "-fno-trapping-math",       /* as with clang; else gcc branches on every comparison of floats */
    "-fsigned-char",            /* as in OpenCL C, also on Arm */
    "-fstack-clash-protection", /* no frame steps over a fibre's guard */
    "-fdiagnostics-color=never",
    "-Werror=implicit-function-declaration",
    "-Werror=implicit-int",
    "-Werror=int-conversion",
#ifdef __x86_64__
    "-Wl,--wrap=__tls_get_addr", /* see prelude.h */
#endif
#ifdef CPU_SANITIZE
    ("-fsanitize=" CPU_SANITIZE),
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-g1",
    "-O1",
#endif
#if !defined(CPU_SANITIZE) || !defined(__clang__) /* clang's sanitizers live in the executable */
    "-Wl,-z,defs",
#endif
};

typedef struct {
    const char *words[MAX_WORDS + 2]; /* CC's, then the target's flags */
    size_t word_count;
    size_t command_word_count; /* CC's alone */
    uint64_t fingerprint;
    char text[]; /* CC, cut into the words */
} compiler;

/* Set once; publishing releases its contents. No lock, so a fork finds none held. */
static const compiler *_Atomic found;

/* CC may be a path with spaces, or several words such as "ccache gcc". */
static mc_status read_command(compiler **result)
{
    const char *command = secure_getenv("CC");
    if (!command || !command[strspn(command, " \t")]) command = CPU_DEFAULT_COMPILER;
    size_t size = strlen(command) + 1;
    compiler *made = calloc(1, sizeof *made + size);
    if (!made) return kit_fail_host_memory();
    char *rest = memcpy(made->text, command, size);
    const char *separators = access(command, X_OK) == 0 ? "" : " \t";
    for (const char *word; (word = strsep(&rest, separators));) {
        if (!*word) continue;
        if (made->word_count == MAX_WORDS) {
            free(made);
            return kit_fail(MC_ERROR_UNSUPPORTED, "CC has more than %d words", MAX_WORDS);
        }
        made->words[made->word_count++] = word;
    }
    *result = made;
    return MC_OK;
}

static void add_target_flags(compiler *cc)
{
#ifdef __x86_64__
    cc->words[cc->word_count++] = "-march=native";
    /* Valgrind hides AVX-512 from this process, but not from the compiler. */
    if (!__builtin_cpu_supports("avx512f")) cc->words[cc->word_count++] = "-mno-avx512f";
#else
    cc->words[cc->word_count++] = "-mcpu=native";
#endif
}

/* Covers all that decides what a unit compiles to: the macros, the command and the glue. */
static mc_status hash_identity(compiler *cc, const char *macros)
{
    static const mc_parameter parameters[] = {{"p", MC_PARAMETER_POINTER, MC_U64, 8},
                                              {"s", MC_PARAMETER_SCALAR, MC_I32, 4}};
    static const mc_signature kernel = {"k", parameters, KIT_COUNT(parameters)};
    kit_buffer text = {0};
    kit_append(&text, macros, strlen(macros) + 1);
    for (size_t i = 0; i < cc->word_count; i++)
        kit_append(&text, cc->words[i], strlen(cc->words[i]) + 1);
    for (size_t i = 0; i < KIT_COUNT(flags); i++)
        kit_append(&text, flags[i], strlen(flags[i]) + 1);
    cpu_glue_write(&(mc_unit){.source = "", .kernels = &kernel, .kernel_count = 1}, &text);
    cc->fingerprint = kit_hash(text.bytes, text.size);
    free(text.bytes);
    return text.failed ? kit_fail_host_memory() : MC_OK;
}

/* The predefined macros tell the compiler's version and each instruction set that it would use on
 * this CPU, also through a wrapper. */
static mc_status take_fingerprint(compiler *cc, const cpu_workshop *workshop)
{
    static const char *const request[] = {"-dM", "-E", "-x", "c", "/dev/null", NULL};
    const char *arguments[KIT_COUNT(cc->words) + KIT_COUNT(request)];
    memcpy(mempcpy(arguments, cc->words, cc->word_count * sizeof(char *)), request, sizeof request);
    bool failed;
    mc_binary macros;
    KIT_TRY(cpu_workshop_run(workshop, arguments, "macros", &failed));
    KIT_TRY(cpu_workshop_read(workshop, "macros", &macros));
    const char *text = macros.bytes;
    mc_status status;
    if (failed || !strstr(text, "#define __GNUC__ "))
        status =
            kit_fail(MC_ERROR_UNSUPPORTED, "\"%s\" does not answer as gcc or clang would%s%.500s",
                     cc->words[0], *text ? ": " : "", text);
    else
        status = hash_identity(cc, text);
    free(macros.bytes);
    return status;
}

/* A compiler that does not know this CPU still makes code that runs on it. */
static mc_status examine(compiler *cc)
{
    cpu_workshop workshop;
    KIT_TRY(cpu_workshop_open(&workshop));
    cc->command_word_count = cc->word_count;
    add_target_flags(cc);
    mc_status status = take_fingerprint(cc, &workshop);
    if (status == MC_ERROR_UNSUPPORTED) {
        cc->word_count = cc->command_word_count;
        status = take_fingerprint(cc, &workshop);
    }
    cpu_workshop_close(&workshop);
    return status;
}

mc_status cpu_compiler_find(void)
{
    if (atomic_load(&found)) return MC_OK;
    compiler *cc;
    KIT_TRY(read_command(&cc));
    mc_status status = examine(cc);
    const compiler *none = NULL;
    if (status != MC_OK || !atomic_compare_exchange_strong(&found, &none, cc)) free(cc);
    if (status == MC_OK || status == MC_ERROR_OUT_OF_MEMORY) return status;
    return kit_fail(MC_ERROR_UNSUPPORTED, "no C compiler (install gcc or clang, or set CC): %s",
                    kit_cause());
}

mc_status cpu_compiler_identify(CPU_UNUSED mc_context *context, char *text, size_t capacity)
{
    KIT_TRY(cpu_compiler_find());
    snprintf(text, capacity, "C compiler %016" PRIx64, atomic_load(&found)->fingerprint);
    return MC_OK;
}

static mc_status write_text(const kit_buffer *text, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file) return cpu_fail_errno("create the compiler's input");
    bool whole = fwrite(text->bytes, 1, text->size, file) == text->size;
    return fclose(file) == 0 && whole ? MC_OK : cpu_fail_errno("write the compiler's input");
}

static mc_status write_source(const mc_unit *unit, const char *path)
{
    kit_buffer text = {0};
    cpu_glue_write(unit, &text);
    mc_status status = text.failed ? kit_fail_host_memory() : write_text(&text, path);
    free(text.bytes);
    return status;
}

static const char **append(const char **to, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *to++ = words[i];
    return to;
}

/* With clang, a sanitizer's functions are in the executable, where the linker cannot find them. */
static bool asks_for_sanitizer(const mc_unit *unit)
{
    for (size_t i = 0; i < unit->option_count; i++)
        if (strncmp(unit->options[i], "-fsanitize=", strlen("-fsanitize=")) == 0) return true;
    return false;
}

/* The source comes before the options, so that libraries named there can serve it. */
static mc_status run_compiler(const char *target_flag, const mc_unit *unit,
                              const cpu_workshop *workshop, bool *failed)
{
    const compiler *cc = atomic_load(&found);
    char source[PATH_MAX], library[PATH_MAX];
    const char *files[] = {cpu_workshop_path(workshop, "program.c", source), "-o",
                           cpu_workshop_path(workshop, "program.so", library)};
    const char *last[] = {"-lm", asks_for_sanitizer(unit) ? "-Wl,-z,undefs" : NULL, NULL};
    KIT_TRY(write_source(unit, source));

    size_t count = KIT_COUNT(cc->words) + KIT_COUNT(flags) + KIT_COUNT(files) + unit->option_count +
                   KIT_COUNT(last);
    const char **arguments = calloc(count, sizeof(char *));
    if (!arguments) return kit_fail_host_memory();
    const char **next =
        append(arguments, cc->words, target_flag ? cc->command_word_count : cc->word_count);
    if (target_flag) *next++ = target_flag;
    next = append(next, flags, KIT_COUNT(flags));
    next = append(next, files, KIT_COUNT(files));
    next = append(next, unit->options, unit->option_count);
    append(next, last, KIT_COUNT(last));
    mc_status status = cpu_workshop_run(workshop, arguments, "log", failed);
    free(arguments);
    return status;
}

static mc_status build(const char *target_flag, const mc_unit *unit, const cpu_workshop *workshop,
                       mc_binary *binary)
{
    bool failed;
    mc_binary log, library;
    KIT_TRY(run_compiler(target_flag, unit, workshop, &failed));
    KIT_TRY(cpu_workshop_read(workshop, "log", &log));
    const char *text = log.bytes;
    mc_status status = cpu_workshop_read(workshop, "program.so", &library);
    if (status == MC_OK && (failed || !cpu_is_whole_library(&library))) {
        status = kit_fail(MC_ERROR_BUILD, "%s", *text ? text : "the compiler made no library");
        free(library.bytes);
    } else if (status == MC_OK) {
        if (*text) kit_log(MC_LOG_INFO, "the compiler says:\n%s", text);
        *binary = library;
    }
    free(log.bytes);
    return status;
}

mc_status cpu_compile_with(const char *target_flag, const mc_unit *unit, mc_binary *binary)
{
    cpu_workshop workshop;
    KIT_TRY(cpu_compiler_find());
    KIT_TRY(cpu_workshop_open(&workshop));
    mc_status status = build(target_flag, unit, &workshop, binary);
    cpu_workshop_close(&workshop);
    return status;
}

mc_status cpu_compile(CPU_UNUSED mc_context *context, const mc_unit *unit, mc_binary *binary)
{
    return cpu_compile_with(NULL, unit, binary);
}

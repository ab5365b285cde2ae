/* Files in the kernel cache. An input is the damage to a sound entry: its first byte changes the
 * length, and the rest are combined with the entry's own by exclusive or. */
#include "program/cache.h"

#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "fuzz.h"

static const kit_buffer key = {.bytes = "the key", .size = 7};
static const mc_binary stored = {"a binary of more than two words", 31};

static char folder[PATH_MAX], path[PATH_MAX];
static uint8_t sound[256];
static size_t sound_size;

static void remove_folder(void)
{
    remove(path);
    remove(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    glob_t found;
    snprintf(folder, sizeof folder, "%s/mc-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    FUZZ_CHECK(mkdtemp(folder) && atexit(remove_folder) == 0);
    fuzz_set_variable("MC_CACHE_DIR", folder);
    kit_cache_store(&key, &stored);
    FUZZ_CHECK(snprintf(path, sizeof path, "%s/*.mc-kernel", folder) < PATH_MAX);
    FUZZ_CHECK(glob(path, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    FILE *file = fopen(path, "re");
    FUZZ_CHECK(file && (sound_size = fread(sound, 1, sizeof sound / 2, file)) && feof(file));
    fclose(file);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    uint8_t damaged[sizeof sound];
    uint8_t length = (uint8_t)(sound_size + data[0]);
    for (size_t i = 0; i < length; i++)
        damaged[i] = sound[i] ^ (i + 1 < size ? data[i + 1] : 0);
    fuzz_write_file(path, damaged, length);

    mc_binary loaded;
    bool is_sound = length == sound_size && memcmp(damaged, sound, length) == 0;
    FUZZ_CHECK(kit_cache_load(&key, &loaded) == is_sound);
    if (!is_sound) return 0;
    FUZZ_CHECK(loaded.size == stored.size && memcmp(loaded.bytes, stored.bytes, stored.size) == 0);
    free(loaded.bytes);
    return 0;
}

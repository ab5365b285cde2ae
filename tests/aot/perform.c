/* perform IMAGE loads a file, then makes every_algorithm.c's calls for real, at sizes that no
 * rehearsal has. */
#include <err.h>
#include <fcntl.h>
#include <mc/rehearse.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

enum { MOST_ITEMS = 20001, ARRAY_BYTES = 24 * MOST_ITEMS };

int main(int argc, char **argv)
{
    struct stat status;
    int file = argc > 1 ? open(argv[1], O_RDONLY) : -1;
    if (file < 0 || fstat(file, &status) != 0) err(1, "cannot read the image");
    const void *image = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (image == MAP_FAILED) err(1, "cannot map the image");

    mc_device *device;
    mc_program *program;
    mc_queue *queue;
    CHECK(mc_device_default(&device));
    CHECK(mc_program_load(device, image, (size_t)status.st_size, &program));
    CHECK(mc_program_destroy(program));
    if (argc > 2) return 0; /* any further word asks for the load alone */

    void *arrays[MC_REHEARSAL_ARRAYS];
    CHECK(mc_queue_create(device, &queue));
    for (size_t i = 0; i < MC_REHEARSAL_ARRAYS; i++) {
        CHECK(mc_alloc(queue, ARRAY_BYTES, &arrays[i]));
        CHECK(mc_fill(queue, arrays[i], "", 1, ARRAY_BYTES));
    }
    const size_t sizes[] = {1, 9, 1025, 4097, MOST_ITEMS};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        mc_rehearse(queue, sizes[i], arrays);
    CHECK(mc_queue_destroy(queue));
    return 0;
}

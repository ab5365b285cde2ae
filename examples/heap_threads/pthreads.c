/* A heap among plain threads, which leave letters in shared boxes and free those that they find. */
#include <err.h>
#include <mc/kernel.h>
#include <mc/mc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

enum { THREADS = 4, LETTERS_EACH = 20000, BOXES = 500 };

static _Atomic(uint32_t *) boxes[BOXES]; /* an exchange also passes on the letter's contents */
static atomic_uint intact;

/* Every word of a letter holds its length. */
static void read_and_free(mc_heap_ref heap, uint32_t *letter)
{
    if (!letter) return;
    uint32_t same = 1;
    while (same < letter[0] && letter[same] == letter[0])
        same++;
    intact += same == letter[0];
    mc_heap_free(heap, letter);
}

static void *write_letters(void *heap)
{
    for (uint32_t number = 0; number < LETTERS_EACH; number++) {
        uint32_t length = 1 + number * 37 % 199;
        uint32_t *letter = mc_heap_malloc(heap, length * sizeof *letter);
        if (!letter) errx(1, "the heap is full");
        for (uint32_t i = 0; i < length; i++)
            letter[i] = length;
        read_and_free(heap, atomic_exchange(&boxes[number % BOXES], letter));
    }
    return NULL;
}

int main(void)
{
    /* Threads need a heap in the host's memory, and the default device may be a GPU. */
    mc_device *cpu;
    mc_heap *heap;
    CHECK(mc_device_find("native_cpu", 0, &cpu));
    CHECK(mc_heap_create(cpu, 4 << 20, &heap));
    mc_heap_ref ref = mc_heap_address(heap);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, write_letters, ref)) errx(1, "no thread can start");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < BOXES; i++)
        read_and_free(ref, boxes[i]);

    uint64_t left;
    CHECK(mc_heap_get(heap, MC_HEAP_LIVE_BLOCKS, &left));
    CHECK(mc_heap_destroy(heap));
    printf("%u letters intact, %zu left\n", intact, (size_t)left);
    return intact == THREADS * LETTERS_EACH && left == 0 ? 0 : 1;
}

/* The leaks layer: where each block and handle was made, and at exit which are left. */
#ifndef LOADER_LAYERS_LEAKS_H
#define LOADER_LAYERS_LEAKS_H

typedef struct {
    struct site *site; /* NULL for what cannot leak, and with the layer off */
    unsigned generation;
} origin;

void leaks_start(void);

/* The calling thread's stack, within the public call `made_by`. Not under the lock. */
origin origin_here(const char *made_by);

/* The first needs the lock, and the second must not have it. Each is called once. */
void leaks_count(void);
void leaks_print(void);

#endif

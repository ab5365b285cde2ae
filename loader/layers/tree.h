/* An ordered set whose nodes lie in their records, so that no change allocates. Keys may repeat.
 * Each operation takes logarithmic time. */
#ifndef LOADER_LAYERS_TREE_H
#define LOADER_LAYERS_TREE_H

#include <stdint.h>

/* The first member of its record. */
typedef struct tree_node {
    struct tree_node *lower, *higher;
    uintptr_t key;
} tree_node;

void tree_add(tree_node **root, tree_node *node);
void tree_remove(tree_node **root, tree_node *node);

/* A record with the largest key that is not above `key`, and one with just that key; or NULL. */
void *tree_at_or_below(tree_node *root, uintptr_t key);
void *tree_find(tree_node *root, uintptr_t key);

/* Visits by rising key. */
void tree_walk(tree_node *root, void (*visit)(void *record));

/* Spreads each bit of `value` over the result, and gives no result twice. */
uint64_t scramble(uint64_t value);

#endif

/* A treap: a search tree by key, and a heap by a priority that is as good as random. */
#include "tree.h"

#include <stdbool.h>
#include <stddef.h>

uint64_t scramble(uint64_t value)
{
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    value *= golden_ratio;
    return (value ^ value >> 32) * golden_ratio;
}

static bool outranks(const tree_node *first, const tree_node *second)
{
    return scramble((uintptr_t)first) > scramble((uintptr_t)second);
}

static bool precedes(const tree_node *first, const tree_node *second)
{
    if (first->key != second->key) return first->key < second->key;
    return (uintptr_t)first < (uintptr_t)second;
}

static tree_node **link_towards(tree_node *from, const tree_node *node)
{
    return precedes(node, from) ? &from->lower : &from->higher;
}

void tree_add(tree_node **root, tree_node *node)
{
    while (*root && outranks(*root, node))
        root = link_towards(*root, node);

    /* The subtree whose place the node takes is split into its two children. */
    tree_node **lower = &node->lower, **higher = &node->higher;
    for (tree_node *rest = *root; rest;) {
        if (precedes(rest, node)) {
            *lower = rest;
            lower = &rest->higher;
            rest = rest->higher;
        } else {
            *higher = rest;
            higher = &rest->lower;
            rest = rest->lower;
        }
    }
    *lower = *higher = NULL;
    *root = node;
}

void tree_remove(tree_node **root, tree_node *node)
{
    while (*root != node)
        root = link_towards(*root, node);

    tree_node *lower = node->lower, *higher = node->higher;
    while (lower && higher) {
        if (outranks(lower, higher)) {
            *root = lower;
            root = &lower->higher;
            lower = lower->higher;
        } else {
            *root = higher;
            root = &higher->lower;
            higher = higher->lower;
        }
    }
    *root = lower ? lower : higher;
}

void *tree_at_or_below(tree_node *root, uintptr_t key)
{
    tree_node *best = NULL;
    for (; root; root = root->key <= key ? root->higher : root->lower)
        if (root->key <= key) best = root;
    return best;
}

void *tree_find(tree_node *root, uintptr_t key)
{
    while (root && root->key != key)
        root = root->key < key ? root->higher : root->lower;
    return root;
}

void tree_walk(tree_node *root, void (*visit)(void *record))
{
    for (; root; root = root->higher) {
        tree_walk(root->lower, visit);
        visit(root);
    }
}

/* A built-in operator over any type of item: the loops of fold.h, with conversions around them. */
#ifndef CPU_OPERATOR_H
#define CPU_OPERATOR_H

#include "algorithms/element.h"
#include "convert.h"
#include "fold.h"
#include "narrow.h"

/* Items that pass through buffers on the stack do so in blocks of this many. */
#define CPU_BLOCK 1024

typedef struct {
    _Alignas(64) char bytes[CPU_BLOCK * sizeof(uint64_t)];
} cpu_block;

typedef struct {
    const cpu_fold *fold;
    size_t in_size, out_size;
    cpu_converter *widen;  /* items to lanes; NULL if they are the same */
    cpu_converter *narrow; /* lanes to results; likewise */
    cpu_reducer *direct;   /* reduces items as they are; or NULL */
} cpu_operator;

static inline bool cpu_is_built_in(const mc_op *op)
{
    return op->kind != MC_OP_CUSTOM;
}

static inline mc_type cpu_lane_type(mc_type type)
{
    if (kit_type_size(type) >= 4) return type;
    if (kit_type_is_float(type)) return MC_F32;
    return kit_type_is_signed_integer(type) ? MC_I32 : MC_U32;
}

static inline mc_type cpu_without_sign(mc_type type)
{
    return kit_type_is_float(type) ? type : kit_unsigned_type(kit_type_size(type));
}

void cpu_operator_init(cpu_operator *self, const mc_op *op);

/* The lane for a result of any alignment, or for the identity if that is NULL. */
uint64_t cpu_operator_start(const mc_op *op, const void *result);

/* Items `first` to `first` + `n` - 1 as lanes: where they are, or if they need converting, in
 * `block`. Only then is `n` limited. */
static inline const void *cpu_operator_lanes(const cpu_operator *self, const void *in, size_t first,
                                             size_t n, cpu_block *block)
{
    const char *items = (const char *)in + first * self->in_size;
    if (!self->widen) return items;
    self->widen(items, n, block);
    return block;
}

/* Stores lanes as results `first` to `first` + `n` - 1. */
void cpu_operator_store(const cpu_operator *self, const void *lanes, size_t n, void *out,
                        size_t first);
void cpu_operator_store_one(const cpu_operator *self, uint64_t lane, void *out);

/* These take the items from `first` up to but not including `end`, and otherwise match cpu_fold's.
 * A search that fails gives `end`. */
uint64_t cpu_operator_reduce(const cpu_operator *self, const void *in, size_t first, size_t end);
size_t cpu_operator_find(const cpu_operator *self, const void *in, size_t first, size_t end,
                         uint64_t lane);
void cpu_operator_scan(const cpu_operator *self, const void *in, size_t first, size_t end,
                       void *out, uint64_t carry, cpu_scan_mode mode);

#endif

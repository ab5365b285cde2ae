#include "operator.h"

#include <string.h>

#include "tiles.h"

#define WHOLE_VECTORS 64 /* items; the compiler's loops take any others one by one */

/* Converts as if to the accumulator's type first, which matters when that changes a sign. */
static cpu_converter *widener(mc_type input, mc_type accumulator)
{
    if (cpu_without_sign(input) == cpu_without_sign(accumulator)) input = accumulator;
    bool wraps_on_the_way = input == MC_I8 && accumulator == MC_U16;
    mc_type target = wraps_on_the_way ? MC_U16 : cpu_without_sign(cpu_lane_type(accumulator));
    return (*CPU_CHOSEN(cpu_converters))[input][target];
}

static cpu_reducer *direct_reducer(const mc_op *op)
{
    cpu_reducer_table *reducers = CPU_CHOSEN(cpu_reducers);
    if (op->input == op->element.type) return reducers->in_own_type[op->kind][op->input];
    bool is_wide_sum = op->kind == MC_OP_SUM && cpu_without_sign(op->element.type) == MC_U64;
    return is_wide_sum ? reducers->wide_sums[op->input] : NULL;
}

void cpu_operator_init(cpu_operator *self, const mc_op *op)
{
    mc_type accumulator = op->element.type, lane = cpu_lane_type(accumulator);
    self->fold =
        (*CPU_CHOSEN(cpu_folds))[op->kind][op->kind == MC_OP_SUM ? cpu_without_sign(lane) : lane];
    self->in_size = kit_type_size(op->input);
    self->out_size = kit_type_size(accumulator);
    self->widen = op->input == lane ? NULL : widener(op->input, accumulator);
    self->direct = direct_reducer(op);
    self->narrow =
        accumulator == lane
            ? NULL
            : (*CPU_CHOSEN(cpu_converters))[cpu_without_sign(lane)][cpu_without_sign(accumulator)];
}

/* Room for one value of any type, which may be read as that type. */
typedef union {
    uint64_t lane;
    char bytes[sizeof(uint64_t)];
} single;

uint64_t cpu_operator_start(const mc_op *op, const void *result)
{
    single given = {0}, widened = {0};
    if (result)
        memcpy(&given, result, kit_type_size(op->element.type));
    else if (op->kind != MC_OP_SUM)
        kit_op_identity(*op, &given);
    if (kit_type_size(op->element.type) >= 4) return given.lane;
    widener(op->element.type, op->element.type)(&given, 1, &widened);
    return widened.lane;
}

void cpu_operator_store(const cpu_operator *self, const void *lanes, size_t n, void *out,
                        size_t first)
{
    char *results = (char *)out + first * self->out_size;
    if (self->narrow)
        self->narrow(lanes, n, results);
    else
        memcpy(results, lanes, n * self->out_size);
}

void cpu_operator_store_one(const cpu_operator *self, uint64_t lane, void *out)
{
    cpu_operator_store(self, &(single){lane}, 1, out, 0);
}

static size_t step_of(const cpu_operator *self, size_t first, size_t end)
{
    return self->widen ? kit_smaller(end - first, CPU_BLOCK) : end - first;
}

uint64_t cpu_operator_reduce(const cpu_operator *self, const void *in, size_t first, size_t end)
{
    cpu_block block;
    uint64_t total = self->fold->identity;
    if (self->direct && end - first >= WHOLE_VECTORS) {
        size_t n = (end - first) / WHOLE_VECTORS * WHOLE_VECTORS;
        total =
            self->fold->combine(total, self->direct((const char *)in + first * self->in_size, n));
        first += n;
    }
    for (size_t n; (n = step_of(self, first, end)); first += n) {
        const void *lanes = cpu_operator_lanes(self, in, first, n, &block);
        total = self->fold->combine(total, self->fold->reduce(lanes, n));
    }
    return total;
}

size_t cpu_operator_find(const cpu_operator *self, const void *in, size_t first, size_t end,
                         uint64_t lane)
{
    cpu_block block;
    for (size_t n; (n = step_of(self, first, end)); first += n) {
        size_t found = self->fold->find(cpu_operator_lanes(self, in, first, n, &block), n, lane);
        if (found < n) return first + found;
    }
    return end;
}

void cpu_operator_scan(const cpu_operator *self, const void *in, size_t first, size_t end,
                       void *out, uint64_t carry, cpu_scan_mode mode)
{
    cpu_block block;
    if (self->widen) mode = (cpu_scan_mode){.exclusive = mode.exclusive};
    for (size_t n; (n = step_of(self, first, end)); first += n) {
        const void *lanes = cpu_operator_lanes(self, in, first, n, &block);
        void *scanned = self->narrow ? block.bytes : (char *)out + first * self->out_size;
        carry = self->fold->scan(lanes, n, scanned, carry, mode);
        if (self->narrow) cpu_operator_store(self, scanned, n, out, first);
    }
}

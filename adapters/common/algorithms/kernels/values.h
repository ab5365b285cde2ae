/* The policy for folding an operator's plain values. */
#include "arguments.h"
#include "operator.h"

#define MC_COMMUTES MC_OP_COMMUTES
#define MC_IS_EXACT MC_OP_IS_EXACT
#define mc_join mc_combine

typedef mc_value mc_state;

typedef struct {
    mc_state state;
} mc_item;

MC_HOT_FUNCTION mc_item mc_read(const mc_arguments *args, uint64_t i)
{
    mc_item item = {mc_value_at(args, i)};
    return item;
}

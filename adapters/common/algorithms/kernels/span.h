/* A span of items: how many runs start in it, and its values since the last of those. */
typedef struct {
    mc_value value;
    mc_count heads;
} mc_span;

MC_HOT_FUNCTION mc_span mc_join_spans(mc_span a, mc_span b)
{
    b.value = b.heads ? b.value : mc_combine(a.value, b.value);
    b.heads += a.heads;
    return b;
}

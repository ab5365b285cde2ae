/* Evaluates #if. All values are taken as signed, and arithmetic wraps. The length of a phrase
 * bounds the recursion. */
#include <stdint.h>
#include <stdlib.h>

#include "program/buffer.h"
#include "program/scanner/phrase.h"

static uint64_t read_expression(kit_slice *rest);

static uint64_t read_operand(kit_slice *rest)
{
    if (kit_slice_take(rest, "!")) return !read_operand(rest);
    if (kit_slice_take(rest, "~")) return ~read_operand(rest);
    if (kit_slice_take(rest, "-")) return -read_operand(rest);
    if (kit_slice_take(rest, "+")) return read_operand(rest);
    if (kit_slice_take(rest, "(")) {
        uint64_t value = read_expression(rest);
        kit_slice_take(rest, ")");
        return value;
    }
    if (rest->at == rest->end) return 0;
    const kit_token *token = rest->at++;
    if (token->kind == TOKEN_NUMBER) return strtoull(token->text, NULL, 0);
    if (kit_slice_take(rest, "(")) { /* a macro's arguments */
        kit_slice_until(rest, ")");
        kit_slice_take(rest, ")");
    }
    return kit_token_is(token, "true");
}

static uint64_t divide(int64_t left, int64_t right, bool remainder)
{
    if (right == 0 || right == -1) return remainder ? 0 : (uint64_t)left * (uint64_t)right;
    return (uint64_t)(remainder ? left % right : left / right);
}

static uint64_t compute(const kit_token *sign, uint64_t left, uint64_t right)
{
    const struct {
        const char *sign;
        uint64_t value;
    } results[] = {
        {"||", left || right},
        {"&&", left && right},
        {"|", left | right},
        {"^", left ^ right},
        {"&", left & right},
        {"==", left == right},
        {"!=", left != right},
        {"<", (int64_t)left < (int64_t)right},
        {">", (int64_t)left > (int64_t)right},
        {"<=", (int64_t)left <= (int64_t)right},
        {">=", (int64_t)left >= (int64_t)right},
        {"<<", left << right % 64},
        {">>", (uint64_t)((int64_t)left >> right % 64)},
        {"+", left + right},
        {"-", left - right},
        {"*", left * right},
    };
    for (size_t i = 0; i < KIT_COUNT(results); i++)
        if (kit_token_is(sign, results[i].sign)) return results[i].value;
    return divide((int64_t)left, (int64_t)right, kit_token_is(sign, "%"));
}

/* From 1, for the loosest; 0 if no operator is next. */
static size_t next_precedence(const kit_slice *rest)
{
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (size_t level = 0; rest->at < rest->end && level < KIT_COUNT(levels); level++)
        if (kit_token_is_among(rest->at, levels[level])) return level + 1;
    return 0;
}

static uint64_t read_tighter_than(kit_slice *rest, size_t precedence)
{
    uint64_t value = read_operand(rest);
    for (size_t next; (next = next_precedence(rest)) > precedence;) {
        const kit_token *sign = rest->at++;
        value = compute(sign, value, read_tighter_than(rest, next));
    }
    return value;
}

static uint64_t read_expression(kit_slice *rest)
{
    uint64_t value = read_tighter_than(rest, 0);
    if (!kit_slice_take(rest, "?")) return value;
    uint64_t if_true = read_expression(rest);
    kit_slice_take(rest, ":");
    uint64_t if_false = read_expression(rest);
    return value ? if_true : if_false;
}

bool kit_condition_holds(kit_slice condition)
{
    return read_expression(&condition) != 0 && condition.at == condition.end;
}

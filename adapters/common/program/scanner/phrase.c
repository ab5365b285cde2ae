#include "program/scanner/phrase.h"

void kit_phrase_add(kit_phrase *phrase, const kit_token *token)
{
    if (phrase->steps++ < KIT_PHRASE_TOKENS) phrase->tokens[phrase->count++] = *token;
}

/* Each level takes a step, and steps are bounded. */
void kit_phrase_expand(kit_phrase *phrase, const kit_names *names, const kit_token *token)
{
    kit_name *name = token->kind == TOKEN_WORD ? kit_name_find(names, token) : NULL;
    if (!name || !name->macro || name->takes_arguments || name->expanding) {
        kit_phrase_add(phrase, token);
        return;
    }
    phrase->steps++;
    name->expanding = true;
    kit_lexer body = {.at = name->macro, .one_line = true};
    for (kit_token part; !kit_phrase_is_cut(phrase) && (part = kit_lex(&body)).kind != TOKEN_END;) {
        part.from_macro = true;
        kit_phrase_expand(phrase, names, &part);
    }
    name->expanding = false;
}

bool kit_slice_take(kit_slice *slice, const char *text)
{
    if (slice->at == slice->end || !kit_token_is(slice->at, text)) return false;
    slice->at++;
    return true;
}

kit_slice kit_slice_until(kit_slice *slice, const char *sign)
{
    const kit_token *start = slice->at;
    for (int depth = 0; slice->at < slice->end; slice->at++) {
        if (depth == 0 && kit_token_is(slice->at, sign)) break;
        depth += kit_token_is_among(slice->at, "( [") - kit_token_is_among(slice->at, ") ]");
    }
    return (kit_slice){start, slice->at};
}

size_t kit_slice_count(kit_slice words, const char *wanted)
{
    size_t count = 0;
    for (; words.at < words.end; words.at++)
        count += kit_token_is_among(words.at, wanted);
    return count;
}

void kit_phrase_drop_attributes(kit_phrase *phrase)
{
    kit_slice rest = kit_phrase_slice(phrase);
    phrase->count = 0;
    while (rest.at < rest.end) {
        const kit_token *token = rest.at++;
        if (kit_token_is_among(token, "__attribute__ __attribute __launch_bounds__") &&
            kit_slice_take(&rest, "(")) {
            kit_slice_until(&rest, ")");
            kit_slice_take(&rest, ")");
        } else {
            phrase->tokens[phrase->count++] = *token;
        }
    }
}

#include "program/scanner/lexer.h"

#include <string.h>

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Not isalnum, which follows the locale. */
static bool continues_word(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           is_digit(letter) || letter == '_' || letter == '$' || (unsigned char)letter >= 0x80;
}

static void skip_blanks(kit_lexer *lexer)
{
    for (;;) {
        const char *at = lexer->at += strspn(lexer->at, " \t\v\f");
        if (at[0] == '\n' && !lexer->one_line) {
            lexer->mid_line = false;
            lexer->at++;
        } else if (at[0] == '/' && at[1] == '/') {
            lexer->at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/');)
                at++;
            lexer->at = *at ? at + 2 : at;
        } else {
            return;
        }
    }
}

/* A quote that is never closed, as in the prose of an #error, ends with its line. */
static const char *end_of_string(const char *at)
{
    char quote = *at++;
    for (; *at && *at != '\n'; at++) {
        if (*at == quote) return at + 1;
        if (*at == '\\' && at[1] && at[1] != '\n') at++;
    }
    return at;
}

static const char *end_of_word(const char *at)
{
    while (continues_word(*at))
        at++;
    return at;
}

/* Only the signs that conditions use are joined. */
static const char *end_of_sign(const char *at)
{
    const kit_token pair = {.text = at, .length = at[1] ? 2 : 1};
    return at + (kit_token_is_among(&pair, "&& || == != <= >= << >>") ? 2 : 1);
}

kit_token kit_lex(kit_lexer *lexer)
{
    skip_blanks(lexer);
    const char *start = lexer->at;
    kit_token token = {.text = start, .starts_line = !lexer->mid_line};
    if (*start == '\0' || *start == '\n') return token;
    if (continues_word(*start)) {
        token.kind = is_digit(*start) ? TOKEN_NUMBER : TOKEN_WORD;
        lexer->at = end_of_word(start);
    } else if (*start == '"' || *start == '\'') {
        token.kind = TOKEN_STRING;
        lexer->at = end_of_string(start);
    } else {
        token.kind = TOKEN_SIGN;
        lexer->at = end_of_sign(start);
    }
    token.length = (int)(lexer->at - start);
    lexer->mid_line = true;
    return token;
}

const char *kit_end_of_line(const char *at)
{
    kit_lexer line = {.at = at, .one_line = true};
    while (kit_lex(&line).kind != TOKEN_END)
        continue;
    return line.at;
}

static bool has_text(const kit_token *token, const char *text, size_t length)
{
    return (size_t)token->length == length && memcmp(token->text, text, length) == 0;
}

bool kit_token_is(const kit_token *token, const char *text)
{
    return has_text(token, text, strlen(text));
}

bool kit_token_is_among(const kit_token *token, const char *words)
{
    for (const char *end;; words = end + 1) {
        end = strchrnul(words, ' ');
        if (has_text(token, words, (size_t)(end - words))) return true;
        if (!*end) return false;
    }
}

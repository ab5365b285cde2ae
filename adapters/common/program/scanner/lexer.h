/* Cuts C into tokens. Line continuations are already gone, and every line ends with '\n' alone. */
#ifndef KIT_SCANNER_LEXER_H
#define KIT_SCANNER_LEXER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SIGN } kit_token_kind;

typedef struct {
    const char *text;
    int length;
    kit_token_kind kind;
    bool starts_line;

    /* Set by the preprocessor. */
    bool dead;              /* in a branch that is guessed not to be taken */
    bool after_conditional; /* #if, #else or their like stands between it and the token before */
    bool from_macro;
} kit_token;

/* For "%.*s". */
#define TOKEN_TEXT(token) (token).length, (token).text

typedef struct {
    const char *at;
    bool one_line; /* ends with the line, as a directive does */
    bool mid_line;
} kit_lexer;

/* Gives TOKEN_END again and again at the end. */
kit_token kit_lex(kit_lexer *lexer);

/* A comment that spans lines does not end one. */
const char *kit_end_of_line(const char *at);

bool kit_token_is(const kit_token *token, const char *text);

/* `words` are separated by single spaces. */
bool kit_token_is_among(const kit_token *token, const char *words);

#endif

# Doxygen's input filter. The headers have plain comments, and where one stands says what it is:
#
#   first in the file              the header's own description
#   before a blank line            the heading of what follows; if it has several paragraphs, a
#                                  part of the header's description
#   directly before a declaration  its contract
#   after code on its line         the contract of that field, value or declaration
#
# A paragraph that is laid out with spaces stays as it is. Lines keep their numbers.

function is_laid_out(first, last,    i, has_indent) {
    for (i = first; i <= last; i++) {
        if (text[i] ~ /^(-|[0-9]+\.) /) return 0
        if (text[i] ~ /  /) has_indent = 1
    }
    return has_indent
}

# Outside `quotes`, Doxygen would take these characters for markup.
function escaped(words,    pieces, count, i, result) {
    count = split(words, pieces, "`")
    for (i = 1; i <= count; i++) {
        if (i % 2) gsub(/[<>#%@&]/, "\\\\&", pieces[i])
        result = result (i > 1 ? "`" : "") pieces[i]
    }
    return result
}

function mark_paragraphs(    first, last, i, paragraphs) {
    for (first = 1; first <= lines; first = last + 2) {
        for (last = first; last < lines && text[last + 1] != ""; last++) continue
        if (is_laid_out(first, last)) {
            text[first] = "@verbatim " text[first]
            text[last] = text[last] " @endverbatim"
        } else {
            for (i = first; i <= last; i++) text[i] = escaped(text[i])
        }
        paragraphs++
    }
    return paragraphs
}

# Takes the first sentence off the comment.
function heading(    title) {
    title = text[1]
    sub(/\.( .*)?$/, "", title)
    text[1] = substr(text[1], length(title) + 3)
    return title
}

function print_comment(stands_alone,    has_parts, opening, closing, i) {
    has_parts = mark_paragraphs() > 1
    if (!comments++) {
        opening = "@file \\ilinebr "
    } else if (stands_alone) {
        if (in_section) opening = "@} */ /** "
        in_section = !has_parts
        if (in_section) closing = " @{"
        opening = opening (in_section ? "@name " heading() : "@file \\ilinebr <h3>" heading() "</h3>")
        opening = opening " \\ilinebr "
    }
    text[1] = "/** " opening text[1]
    text[lines] = text[lines] closing " */"
    for (i = 1; i <= lines; i++) print text[i]
    lines = 0
}

/clang-format o(n|ff)/ { print ""; next }

in_block || /^ *\/[*\/]/ {
    in_block = !/\*\/$/ && !/^ *\/\//
    sub(/ *\*\/$/, "")
    if ($0 == "") { spare_lines++; next }
    sub(/^ *(\/\*|\/\/|\*) ?/, "")
    text[++lines] = $0
    next
}

lines {
    print_comment($0 == "")
    for (; spare_lines; spare_lines--) print ""
    # A family of primitives is a macro, whose calls the header's description lists.
    if (FILENAME ~ /kernel\/block\//) exit
}

match($0, /\/\* .* \*\/$/) { $0 = substr($0, 1, RSTART - 1) "/**<" escaped(substr($0, RSTART + 2)) }

{ print }

END { if (in_section) print "/** @} */" }

#!/usr/bin/env bash
# headers.sh INCLUDE_DIR COMPILER FLAGS...: each host header compiles alone, and twice in a row.
set -euo pipefail
include=$1
shift
for header in "$include"/mc/{mc,adapter,backend}.h "$include"/mc/api/*.h; do
  "$@" -pedantic -Wall -Wextra -Wundef -Wconversion -Werror -fsyntax-only \
    -include "$header" -include "$header" - <<<'int main(void) { return 0; }'
done

#!/usr/bin/env bash
# What is documented in lists, and not beside its declaration: no list may leave a name out.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0

# expect_listed PLACE TEXT NAMES
expect_listed() {
  local name
  [[ $3 ]] || { echo "Found no names to look for in $1" && status=1; }
  for name in $3; do
    grep -q -w -F -e "$name" <<<"$2" || { echo "$name is missing from $1" && status=1; }
  done
}

opening_comments() { sed -s -n '1,/\*\//p' "$@"; }

kernel=include/mc/kernel
expect_listed "the opening comment of kernel.h" "$(opening_comments $kernel.h)" \
  "$(sed -n -E 's/^#define (\w+).*/\1/p' $kernel/port_cuda.h | grep -v -i -E '^mc_port_|_H$')"

expect_listed "the opening comment of its header" "$(opening_comments $kernel/block/*.h)" \
  "$(sed -n -E 's/^#define (MC_(BLOCK|WARP)_\w+).*/\1/p' $kernel/block/*.h)"

expect_listed backend.h "$(sed -n -E 's/^ \* (\w+)( .*|$)/\1/p' include/mc/backend.h)" \
  "$(sed -n -E 's/^ +BACKEND\((\w+),.*/\1/p' include/mc/slots.h)"

expect_listed adapter.h "$(<include/mc/adapter.h)" \
  "$(sed -n -E 's/^ +CALL\((\w+), \w+, MC_INTERNAL,.*/\1/p' include/mc/slots.h)"

expect_listed docs/environment.md "$(<docs/environment.md)" \
  "$(grep -r -h -o -E '(getenv|setting|read_switch)\("MC_\w+' loader adapters | cut -d '"' -f 2)"

expect_listed docs/testing.md "$(grep '^| `' docs/testing.md | cut -d '|' -f 2)" \
  "$(cd tests && echo */)"

expect_listed README.md "$(<README.md)" "$(echo docs/*.md)"

exit "$status"

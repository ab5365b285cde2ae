#!/usr/bin/env bash
# excerpt.sh PAGE NAME prints the fenced blocks of a Markdown page that follow the line
#     <!-- tested: NAME -->
# so that a test can run the very commands, or build the very files, that the page shows.
set -euo pipefail
page=${1:?Usage: scripts/excerpt.sh PAGE NAME} name=${2:?Usage: scripts/excerpt.sh PAGE NAME}

awk -v mark="<!-- tested: $name -->" '
  /^```/ { inside = !inside && marked; marked = 0; next }
  inside { print; found = 1; next }
  NF { marked = $0 == mark }
  END { exit !found }' "$page" || {
  echo "$page has no block marked '$name'." >&2
  exit 1
}

#!/usr/bin/env bash
# two_units.sh INCLUDE_DIR LOADER COMPILER FLAG...: builds the two units with no warning, and runs them.
set -euo pipefail
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${@:3}" -Wall -Wextra -pedantic -Wshadow -Wundef -Wconversion -Werror -I "$1" \
  "$here"/{allocating,freeing}_unit.c -x none "$2" -o "$work/program"
LD_LIBRARY_PATH=$(dirname "$2") "$work/program"

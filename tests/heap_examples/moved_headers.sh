#!/usr/bin/env bash
# moved_headers.sh HEAP_OPENCL INCLUDE_DIR [OPTION]: runs the example on a copy of the headers.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$2" "$work/headers"
"$1" "-I $work/headers -Werror ${3-}"

#!/usr/bin/env bash
# refusals.sh PARTICLES: a full heap and bad options each give their message and exit status.
set -euo pipefail
particles=$1

# expect STATUS TEXT OPTION...
expect() {
  local status=0 output
  output=$("$particles" "${@:3}" 2>&1) || status=$?
  echo "${*:3}: $status: $output"
  [[ $status == "$1" && $output == *"$2"* ]]
}

expect 1 "of the kernels' mallocs" --heap 1 --fill 100
expect 0 "Usage:" --help
expect 2 "--steps takes a number" --steps -1
expect 2 "--heap takes a number" --heap 4G
expect 2 "--fill takes a number" --fill 101
expect 2 "--help lists" --size 4
expect 2 "--help lists" 4

#!/usr/bin/env bash
# old_heap.sh baseline|planted LOADER runs old_heap.c, built against other headers than today's.
#
# The baseline's headers come from git. Any record that could stand in for them would have to hold
# the heap's whole protocol, and so be a second copy. A tree's hash outlives a rebase.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
loader=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

run() {
  "${CC:-cc}" -std=gnu11 -O1 -I"$work" "$here/old_heap.c" "$loader" -lm \
    "-Wl,-rpath,${loader%/*}" -o "$work/old_heap" || exit
  timeout 60 "$work/old_heap" "$(<"$here/renew.kernel.h")"
}

baseline() {
  # shellcheck source=tests/abi/baseline.env
  source "$here/baseline.env"
  if ! git -C "$root" cat-file -e "$headers" &&
    [[ ! -e $root/.git || $(git -C "$root" rev-parse --is-shallow-repository) == true ]]; then
    echo "The baseline's headers are in git's history, which these sources lack."
    exit 77
  fi
  git -C "$root" archive --prefix=mc/ "$headers" | tar --extract --directory "$work"
  run || { echo "The heap has changed for compiled kernels. Raise MC_HEAP_LAYOUT." && exit 1; }
}

# Bitmaps that lie elsewhere are noticed, unless the layout's number differs too.
planted() {
  local layout=$work/mc/kernel/heap/layout.h
  cp -R "$root/include/mc" "$work"
  [[ $(run) == works ]]
  sed -i 's/\(define MC_HEAP_SLOT_WORDS_PER_PAGE\) .*/\1 4u/' "$layout"
  if run; then echo "A changed layout went unnoticed." && exit 1; fi
  sed -i 's/\(define MC_HEAP_LAYOUT\) \(.*\)/\1 (\2 - 1)/' "$layout"
  [[ $(run) == refused ]]
}

"$1"

#!/usr/bin/env bash
# planted.sh LOADER INCLUDE_DIR: the comparison passes additions, and reports changes.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
loader=$1 include=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect passes|fails HEADER SED_SCRIPT [LOADER]
expect() {
  local status=0 verdict=broken
  cp -R "$include/mc" "$work"
  sed -i "$3" "$work/mc/$2"
  if [[ $3 ]] && cmp -s "$include/mc/$2" "$work/mc/$2"; then echo "Not planted: $3" && exit 1; fi
  "$here/baseline.sh" check "${4:-$loader}" "$work" >"$work/report" || status=$?
  # abidiff has 4 for a change, and adds 8 for one that is surely incompatible.
  case $status in 0) verdict=passes ;; 4 | 12) verdict=fails ;; esac
  [[ $verdict == "$1" ]] || { echo "$2, '$3': $verdict" && cat "$work/report" && exit 1; }
}

# relink SED_SCRIPT makes a library with the loader's exports, edited.
relink() {
  nm --dynamic --defined-only "$loader" | sed -n 's/.* T \(.*\)@@.*/void \1(void) {}/p' | sed "$1" |
    gcc -shared -x c - "-Wl,--version-script=$here/../../loader/exports.map" -o "$work/loader.so"
  echo "$work/loader.so"
}

expect passes slots.h 's/^    \(CALL\|BACKEND\)(.*)$/& \\\n    BACKEND(novelty, (void))/'
expect passes api/types.h 's/^    MC_F64$/&, MC_NOVELTY/'
expect passes adapter.h 's/^} mc_loader_services;/void (*novelty)(void);\n&/'
expect passes api/heap.h 's/^#endif/void mc_novelty(void);\n&/' "$(relink '1a void mc_novelty() {}')"

expect fails slots.h 's/BACKEND(stream_sync,/BACKEND(novelty, (void)) &/'
expect fails slots.h '/BACKEND(stream_destroy,/{h;d}; /BACKEND(stream_sync,/G'
expect fails slots.h '/BACKEND(raw_alloc,/s/size_t size/uint32_t size/'
expect fails adapter.h 's/^    const mc_table \*table;.*/void *novelty; &/'
expect fails api/heap.h '/mc_heap_grow(/s/size_t size/uint32_t size/'
expect fails api/heap.h 's/^    size_t max_size;/uint32_t max_size;/'
expect fails api/types.h 's/^    MC_ERROR_BUILD,/MC_NOVELTY, &/'
expect fails api/heap.h '' "$(relink /mc_heap_grow/d)"

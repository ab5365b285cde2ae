#!/usr/bin/env bash
# baseline.sh check LOADER [INCLUDE_DIR]   compares the ABI with the baseline
# baseline.sh record LOADER                makes today's ABI the baseline
set -euo pipefail
export LC_ALL=C
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
action=$1 loader=$(realpath "$2") include=$(realpath "${3:-$root/include}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each line is NAME@VERSION.
exports() {
  nm --dynamic --defined-only "$loader" | awk '$2 != "A" { sub("@@", "@", $3); print $3 }' | sort
}

# describe LAST_SLOT LAST_SERVICE prints the ABI up to those. abidiff's own rule for a struct that
# grows at the end also lets insertions in the middle pass.
#
# abidw reads a library with one variable of the type of each function that the loader exports. The
# loader itself would need debug information, and bring its private types along.
describe() (
  cd "$work"
  "$here/cut_table.sh" "$include" cut "$1" "$2"
  {
    echo '#include <mc/adapter.h>'
    echo '__typeof__(mc_adapter_table) *adapter_entry;'
    exports | tr . _ | awk -F @ '{ print "__typeof__(" $1 ") *" $1 "_" $2 ";" }'
  } >abi.c
  gcc -std=c11 -g -shared -fPIC -Icut abi.c -o abi.so
  abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
    --no-write-default-sizes --type-id-style hash abi.so |
    sed -E "s/^ +//; s/ (visibility|access|mangled-name)='[^']*'//g" # these say nothing here
)

check() {
  # shellcheck source=tests/abi/baseline.env
  source "$here/baseline.env"
  describe "$last_slot" "$last_service" >"$work/now.abi"
  abidiff --no-added-syms "$here/baseline.abi" "$work/now.abi"
}

# Functions that the Debian package's list lacks are new in this version.
record_symbols() {
  local file=$root/debian/libmc-loader0.symbols version symbol
  version=$(sed -n 's/^project(mc-runtime VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
  for symbol in $(exports); do
    grep -q -F " $symbol " "$file" || echo " $symbol $version" >>"$file"
  done
  { grep -v '^ ' "$file" && grep '^ ' "$file" | sort; } >"$work/symbols"
  cp "$work/symbols" "$file"
}

record() {
  if [[ $(git -C "$root" status --porcelain include) ]]; then
    echo "Commit the headers first: the baseline names them by their git tree." >&2
    exit 1
  fi
  local slot service
  slot=$(sed -n -E 's/^ +(CALL|BACKEND)\((\w+),.*/\2/p' "$include/mc/slots.h" | tail -n 1)
  service=$(sed -n -E '1,/^} mc_loader_services;/ s/.*\(\*(\w+)\)\(.*/\1/p' \
    "$include/mc/adapter.h" | tail -n 1)
  describe "$slot" "$service" >"$work/now.abi"
  cp "$work/now.abi" "$here/baseline.abi"
  cat >"$here/baseline.env" <<TEXT
# Written by baseline.sh. The headers are the git tree of include/mc.
last_slot=$slot
last_service=$service
headers=$(git -C "$root" rev-parse HEAD:include/mc)
TEXT
  record_symbols
}

case $action in
check | record) "$action" ;;
*) exit 2 ;;
esac

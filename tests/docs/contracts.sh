#!/usr/bin/env bash
# The reference builds, and stops building once a declaration of any kind has no contract.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/reference.sh" "$work/html"
grep -q -F 'Refuses anything but the start of a live block' "$work/html/pool_8h.html"

(cd "$root" && cp -R --parents include scripts/reference scripts/reference.sh "$work")
cd "$work"
plant() { sed -i "\$i $2" "include/mc/$1"; }
plant api/pool.h 'MC_API mc_status mc_planted_call(void);'
plant api/types.h 'typedef struct { int field; } mc_planted_type;'
plant backend.h '#define MC_PLANTED_MACRO 1'
plant kernel/heap.h 'MC_FUNCTION void mc_planted_helper(void) {}'
plant mc.hpp '// A class.\nstruct planted { void planted_method(); };'

if scripts/reference.sh html 2>report; then echo "The planted declarations passed." && exit 1; fi
for name in mc_planted_call mc_planted_type MC_PLANTED_MACRO mc_planted_helper planted_method; do
  grep -q "$name.* is not documented" report || { echo "Not reported: $name" && exit 1; }
done

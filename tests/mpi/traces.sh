#!/usr/bin/env bash
# traces.sh PARTICLES MC_REPLAY: under all layers, four ranks report nothing and leave a whole trace
# each, and a second run replaces those files.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for _ in first second; do
  MC_LAYERS=validate,leaks,trace MC_TRACE_FILE=t.csv \
    mpirun --oversubscribe -n 4 "$1" --heap 8 --steps 3 2>&1 | tee printed
  if grep mc-runtime: printed; then exit 1; fi
  diff <(printf '%s\n' t.csv t.rank{1,2,3}.csv) <(LC_ALL=C ls t.*)
done

for trace in t.*; do
  allocations=$(grep -c ,allocate, "$trace")
  test "$allocations" = "$(grep -c ,free, "$trace")"
  "$2" "$trace" >report 2>notes
  grep "event log, $allocations allocation" report
  diff /dev/null notes
done
test "$(for trace in t.*; do sed -n '2s/,.*//p' "$trace"; done | sort -u | wc -l)" = 4

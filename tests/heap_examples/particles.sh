#!/usr/bin/env bash
# particles.sh PARTICLES OPTION...: the run is as hard as it claims, and the native CPU agrees.
set -euo pipefail
report=$("$@")
echo "$report"

[[ $report =~ minimum\ 9[0-9]\.[0-9]% ]]
[[ $report =~ from\ ([0-9]+)\ to\ ([0-9]+)\ particles ]]
((BASH_REMATCH[2] > 3 * BASH_REMATCH[1]))
[[ $report =~ frames:\ ([0-9]+)\ live,\ ([0-9]+)\ allocated ]]
((BASH_REMATCH[2] > 3 * BASH_REMATCH[1]))

if [[ $MC_ADAPTERS != native_cpu ]]; then
  reference=$(MC_ADAPTERS=native_cpu "$@")
  diff <(grep -v ^device: <<<"$reference") <(grep -v ^device: <<<"$report")
fi

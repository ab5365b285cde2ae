#!/usr/bin/env bash
# particles.sh PARTICLES [OPTION...]: the manual's command prints what one process does, on 1, 2 and 4
# ranks, which start with an empty kernel cache. RANKS names other counts.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/build/release/bin"
ln -s "$1" "$scratch/build/release/bin/particles"
cd "$scratch"
export MC_CACHE_DIR=$scratch/cache

command=$("$root/scripts/excerpt.sh" "$root/docs/integrations.md" mpirun)
command+=" ${*:2}"
for ranks in ${RANKS:-4 2 1}; do
  bash -c "${command/-n 4/-n $ranks}" >"$ranks.txt"
done
bash -c "${command#*-n 4}" | tee alone.txt
grep -q '^cell crossings: [1-9]' alone.txt
for ranks in ${RANKS:-4 2 1}; do
  diff alone.txt "$ranks.txt"
done

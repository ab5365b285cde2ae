#!/usr/bin/env bash
# Runs the benchmarks that have peers, and draws the chart of docs/performance.md.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

if (($# < 1)) || [[ $1 == -* ]]; then
  say "Usage: scripts/bench.sh OUTDIR [-DNAME=VALUE...]"
  say "UMF takes part if -DCMAKE_PREFIX_PATH leads to it; see docs/performance.md."
  say "Leaves each benchmark's tables, and chart.png, in OUTDIR. Run it on an idle machine."
  exit 2
fi
mkdir -p -- "$1"
out=$(realpath -- "$1")
shift

need_packages "${build_packages[@]}" "${peer_packages[@]}" g++:c++ gnuplot-nox:gnuplot pocl-opencl-icd
dir=$builds/bench
configure "$dir" release -DBUILD_TESTING=ON -DMC_BENCH_PEERS=ON "$@"
cmake --build "$dir" --parallel "$(nproc)" --target mc_adapter_native_cpu mc_adapter_opencl >&2

line=0
: >"$out/points.tsv"

# measure LABEL ADAPTER TITLE PROGRAM [ARGUMENT...] adds a line to the chart, with a point for each
# row of the program's tables whose title matches TITLE. Other tables have no peers.
measure() {
  local label=$1 adapter=$2 title=$3 program=$4
  local stem=$out/$((line += 1))-$program
  say "== $label"
  cmake --build "$dir" --parallel "$(nproc)" --target "$program" >&2
  MC_ADAPTERS=$adapter "$dir/bin/$program" --rounds 3 --ratios "$stem.tsv" "${@:5}" >"$stem.txt"
  awk -F '\t' -v OFS='\t' -v line="$line" -v label="$label" -v title="$title" \
    '$1 ~ title { print line, label, $3, $2; rows++ } END { exit !rows }' \
    "$stem.tsv" >>"$out/points.tsv"
}

measure "malloc and free in kernels" native_cpu '^malloc, write' bench_heap --only speed
measure "the heap's other calls, large blocks too" native_cpu '^other calls' bench_heap --only calls
measure "pools: small and large blocks" native_cpu '^(Small|Large): ns' bench_pool --only small --only large
measure "the pools' other calls" native_cpu '^Nanoseconds' bench_calls
measure "reduce, scan, select and others" native_cpu . bench_algorithms --only 1e3 --only 1e5 --only 1e7
measure "the same on PoCL" opencl . bench_algorithms --only 1e3 --only 1e5 --only 1e7
measure "sorts" native_cpu . bench_sort --only 1e3 --only 1e5 --only '1e7 u32 uniform' \
  --only '1e7 u64 uniform' --only '1e7 pairs u32 uniform'

cd "$out"
gnuplot "$root/scripts/chart.gnuplot"
say "The chart is $out/chart.png"

#!/usr/bin/env bash
# Does everything that needs an NVIDIA GPU, with no network, and leaves one report.
# Not set -e: a step that fails is a result, and the next one still runs.
set -uo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

usage() {
  cat <<'TEXT'
Usage: scripts/gpu-check.sh [--rehearse] OUTDIR
Builds, then runs the tests, the main job, the benchmarks, PyTorch, CuPy and compute-sanitizer on
the first CUDA GPU, within 8 minutes. Writes report.txt and four logs to OUTDIR, and fails if any
step did.
It installs nothing: scripts/gpu-carry.sh brings Criterion and input data along.

  --rehearse            use the test doubles instead of a GPU, to check this script
  CUDA_VISIBLE_DEVICES  picks the GPU; with two visible, peer access is tested too
  MC_BUILD_DIR          where to build, instead of build/
TEXT
}

rehearsal=false
case ${1-} in
-h | --help) usage && exit ;;
--rehearse) rehearsal=true && shift ;;
esac
if (($# != 1)) || [[ $1 == -* ]]; then usage >&2 && exit 2; fi
mkdir -p "$1" && out=$(realpath "$1") && scratch=$(mktemp -d) || exit 2

dir=$builds/gpu-check
bin=$dir/bin
carry=$root/carry
deadline=465
failures=0
running=
verdict=

# The report is whole after every step, in case the machine is taken away.
write_report() {
  {
    echo "mc-runtime GPU check, $(date --utc '+%F %R') UTC"
    if $rehearsal; then
      echo "A REHEARSAL ON THE TEST DOUBLES. No GPU took part, and the figures mean nothing."
    fi
    printf '\n%s\n\n' "$1"
    cat "$scratch/summary" "$scratch/details"
  } >"$out/report.txt"
}

# record NAME VERDICT [SECONDS]
record() {
  verdict=$2
  [[ $verdict == passed || $verdict == skipped* ]] || failures=$((failures + 1))
  printf '%-40s %6s  %s\n' "$1" "${3:+$3 s}" "$verdict" | tee -a "$scratch/summary" >&2
  write_report "Unfinished, after $SECONDS s."
}

# A tool that cannot work on this machine has found nothing wrong with the code.
judge() {
  if grep -q '^=* Error: Device not supported' "$scratch/output"; then
    echo "skipped: the tool refuses this GPU"
  elif grep -q -F '***Skipped' "$scratch/output"; then
    echo "FAILED: CTest skipped a test that needs the GPU"
  elif (($1 == 0)); then
    echo passed
  elif (($1 == 124 || $1 == 137)); then
    echo "FAILED: stopped at its time limit"
  else
    echo "FAILED: exit status $1"
  fi
}

# step LOG NAME SECONDS COMMAND...: the output goes to LOG.log, and stays in $scratch/output.
# The report gets the end of a failed step's output, and all that goes to results.log.
step() {
  local log=$1 name=$2 limit=$3 start=$SECONDS status
  shift 3
  : >"$scratch/output"
  limit=$((limit < deadline - SECONDS ? limit : deadline - SECONDS))
  if ((limit <= 0)); then record "$name" "FAILED: no time was left" && return; fi

  timeout --kill-after=5 "$limit" "$@" >"$scratch/output" 2>&1 </dev/null &
  running=$!
  wait "$running"
  status=$?
  running=
  verdict=$(judge "$status")

  printf '\n== %s ==\n' "$name" >"$scratch/heading"
  { cat "$scratch/heading" && tail -c 1M "$scratch/output"; } >>"$out/$log.log"
  if [[ $log == results ]]; then
    cat "$scratch/heading" "$scratch/output" | head -n 400 >>"$scratch/details"
  elif [[ $verdict == FAILED* ]]; then
    { cat "$scratch/heading" && tail -n 60 "$scratch/output"; } >>"$scratch/details"
  fi
  record "$name" "$verdict" $((SECONDS - start))
}

# gpu_step LOG NAME SECONDS COMMAND...: a step that the doubles cannot stand in for.
gpu_step() {
  if $rehearsal; then record "$2" "skipped: needs a real GPU"; else step "$@"; fi
}

build_all() {
  local generator=() keep_going=(-k) torch
  if has ninja; then generator=(-G Ninja) keep_going=(-k 0); fi
  torch=$(timeout 10 python3 -c 'import importlib.util as u
print(u.find_spec("torch").submodule_search_locations[0])' 2>/dev/null)
  step build configure 40 cmake -S "$root" -B "$dir" --preset release "${generator[@]}" \
    -DBUILD_TESTING=ON -DMC_ADAPTER_CUDA=ON -DMC_ADAPTER_OPENCL=OFF \
    -DCMAKE_PREFIX_PATH="$carry" -DMC_TORCH_DIR="$torch" \
    -DPython_EXECUTABLE="$(command -v python3)"
  step build build 180 cmake --build "$dir" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- "${keep_going[@]}"
  gpu_step build "build of CUB's algorithms" 60 \
    cmake --build "$dir" --parallel 3 --target bench_gpu_algorithms
}

# Everything from here on runs on CUDA, with a kernel cache that starts empty.
choose_device() {
  local settings
  if $rehearsal; then
    mapfile -t settings <"$dir/tests/cuda_simulated.env" && export "${settings[@]}"
  fi
  export MC_ADAPTERS=cuda MC_CACHE_DIR=$scratch/cache
  gpu_step results driver 15 nvidia-smi
  step results devices 30 env MC_LOG=info "$bin/mc-info"
  if ! $rehearsal && grep -q 'Simulated GPU' "$scratch/output"; then
    rehearsal=true
    record "a real GPU" "FAILED: the test doubles are on the library path"
  fi
}

# A few tests at a time hide the creation of contexts, and leave each most of the GPU's memory.
run_tests() {
  local jobs=$(($(nproc) < 4 ? $(nproc) : 4))
  step tests "conformance suite" 150 "$bin/conformance" --jobs "$jobs"
  step tests "block primitives, all shapes" 30 \
    env MC_TEST_EXHAUSTIVE=1 "$bin/conformance" --jobs "$jobs" --filter 'block/shape_*'
  step tests "algorithms, full tiles and 2^32 items" 30 \
    env MC_TEST_EXHAUSTIVE=1 "$bin/conformance" --jobs "$jobs" \
    --filter 'algorithm_*/@(*commute|*_order|flagged|more_items*)'
  step tests "tests beside the driver API" 45 "$bin/cuda_driver_tests" --jobs "$jobs"
  gpu_step tests "programs built by nvcc" 45 \
    ctest --test-dir "$dir" --label-regex '^gpu$' --no-tests=error --verbose
}

graph_counts() { grep -E '^(vertices|edges|triangles):' "$scratch/output"; }

# main_job NAME ARGUMENT...: the native CPU must count the same.
main_job() {
  local name="main job, $1" counts
  shift
  step results "$name" 30 "$bin/dynamic_graph" "$@"
  [[ $verdict == passed ]] || return
  counts=$(graph_counts)
  step tests "$name, on the CPU" 30 env MC_ADAPTERS=native_cpu "$bin/dynamic_graph" "$@"
  if [[ -n $counts && $counts == "$(graph_counts)" ]]; then
    record "$name, same counts" passed
  else
    record "$name, same counts" "FAILED: the CPU has $(graph_counts | xargs)"
  fi
}

run_main_job() {
  local graph size=()
  if $rehearsal; then size=(--edges 4K); fi
  main_job generated "${size[@]}"
  for graph in "$carry"/data/graphs/*; do main_job "${graph##*/}" "$graph"; done
}

run_benchmarks() {
  local effort=(--rounds 3) traces=("$carry"/data/traces/*.csv) pool=$bin/bench_gpu_pool
  if $rehearsal; then effort=(--quick) pool=$bin/bench_pool; fi
  step results "heap benchmark" 75 "$bin/bench_gpu_heap" "${effort[@]}"
  step results "pool benchmark" 60 "$pool" "${effort[@]}"
  if ((${#traces[@]})); then
    step results "pool benchmark, traces" 75 "$pool" "${effort[@]}" "${traces[@]}"
  else
    record "pool benchmark, traces" "skipped: carry/data/traces has none"
  fi
  step results "queue benchmark" 20 "$bin/bench_queue" "${effort[@]}"
}

# run_algorithms NAME SECONDS [OPERAND]
run_algorithms() {
  local bench=("$bin/bench_gpu_algorithms" --rounds 5)
  if $rehearsal; then bench=("$bin/bench_gpu_algorithms_alone" --quick --only "reduce, "); fi
  step results "$1" "$2" "${bench[@]}" "${@:3}"
}

# python_step LOG NAME SECONDS PACKAGES COMMAND...: a step that needs the module and those packages.
# A rehearsal runs it only if the command ends in --rehearse.
python_step() {
  local log=$1 name=$2 limit=$3 package run=gpu_step
  if [[ ! -e $dir/python/mc_runtime/_native.abi3.so ]]; then
    record "$name" "skipped: the Python module was not built" && return
  fi
  for package in $4; do
    python3 -c "import importlib.util as u; exit(not u.find_spec('$package'))" && continue
    record "$name" "skipped: python3 has no $package" && return
  done
  if [[ ${!#} == --rehearse ]]; then run=step; fi
  "$run" "$log" "$name" "$limit" env --chdir "$root/tests/python" PYTHONPATH="$dir/python" \
    PYTHONDONTWRITEBYTECODE=1 MC_ADAPTERS=cuda,native_cpu "${@:5}"
}

run_python() {
  local pytest=(python3 -m pytest --quiet -p no:cacheprovider) training=(python3 gpu_training.py)
  if $rehearsal; then training+=(--rehearse); fi
  python_step results "training, beside PyTorch's allocator" 90 torch "${training[@]}"
  python_step tests "algorithms on PyTorch's tensors" 40 "torch numpy pytest" \
    MC_TEST_ARRAYS=torch:cuda "${pytest[@]}" test_algorithms.py
  python_step tests "CuPy's allocator and arrays" 40 "cupy pytest" \
    MC_TEST_ARRAYS=cupy "${pytest[@]}" gpu_cupy.py test_algorithms.py
}

# The adapter expects some driver calls to fail, so those are no findings.
run_sanitizer() {
  local tool check=(compute-sanitizer --error-exitcode 9 --report-api-errors no --print-limit 20)
  if ! $rehearsal && ! has compute-sanitizer; then
    record compute-sanitizer "skipped: it is not on the PATH" && return
  fi
  for tool in memcheck synccheck; do
    gpu_step sanitizer "$tool, main job" 25 \
      "${check[@]}" --tool "$tool" "$bin/dynamic_graph" --edges 64K
    gpu_step sanitizer "$tool, heap benchmark" 25 \
      "${check[@]}" --tool "$tool" "$bin/bench_gpu_heap" --quick
  done
  gpu_step sanitizer "racecheck, algorithms" 40 \
    "${check[@]}" --tool racecheck "$bin/bench_gpu_algorithms_alone" --quick
}

# PTX for the oldest GPU loads on any. The doubles compile slowly, so they only load a small image.
run_ahead_of_time() {
  local algorithms=every_algorithm only_load=()
  if $rehearsal; then algorithms=example_algorithms only_load=(load); fi
  step build "image of the algorithms" 75 "$bin/mc-compile" -t cuda:compute_75 \
    -a "$dir/lib/libaot_$algorithms.so" -o "$scratch/all.image"
  [[ $verdict == passed ]] || return
  step tests "that image, without NVRTC" 45 \
    env MC_NVRTC=/dev/null "$bin/aot_perform" "$scratch/all.image" "${only_load[@]}"
}

# timeout puts each step in a process group of its own, which Ctrl-C does not reach.
trap '[[ -z $running ]] || kill "$running"; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM HUP
shopt -s nullglob
touch "$scratch/summary" "$scratch/details"
rm -f "$out"/{build,tests,results,sanitizer}.log

build_all
choose_device
run_tests
run_main_job
run_algorithms "algorithms beside CUB" 75
run_benchmarks
run_python
run_algorithms "algorithms, tile shapes" 75 sweep
run_sanitizer
run_ahead_of_time

write_report "$failures steps failed, in $SECONDS s."
say "$failures steps failed. The report is $out/report.txt"
((failures == 0))

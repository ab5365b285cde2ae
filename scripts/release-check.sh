#!/usr/bin/env bash
# Everything that is too slow for CI. Run it as root on Debian, with a CUDA toolkit and a mirror.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

if (($#)); then
  say "Usage: scripts/release-check.sh"
  say "Runs all tests with those labelled release, then the exhaustive ones. It needs root and Debian."
  exit 2
fi

# As in CI, nothing is optional: a part that switched itself off would pass without being tested.
(($(id -u) == 0)) || { say "Only root can make the minimal systems that try the packages." && exit 1; }
need_packages "${build_packages[@]}" "${test_packages[@]}" mmdebstrap:mmdebstrap
((${#lacking[@]} == 0)) || exit 1

# A folder of its own, so that these settings do not stay behind in the usual build.
export MC_BUILD_DIR=$builds/release-check
settings=(-DMC_WERROR=ON -DMC_ADAPTER_OPENCL=ON -DMC_ADAPTER_CUDA=ON -DMC_TEST_TIMEOUT=3600)
failed=()

say "== All tests, with the packages on minimal systems"
"$root/scripts/test.sh" release --slow "${settings[@]}" || failed+=("the slow tests")

# One program at a time, since some cases take 8 GiB, and without CTest's limit on its time.
exhaustive() {
  local build=$MC_BUILD_DIR/release variables
  say "== $1 on $2, exhaustively"
  mapfile -t variables <"$build/tests/$2.env"
  env "${variables[@]}" MC_TEST_EXHAUSTIVE=1 "$build/bin/$1" --jobs 1 || failed+=("$1 on $2")
}
exhaustive native_cpu_tests native_cpu
for adapter in native_cpu opencl cuda_simulated; do exhaustive conformance "$adapter"; done

if ((${#failed[@]})); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
say "All release checks passed."

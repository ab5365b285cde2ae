#!/usr/bin/env bash
# lint.sh [BUILD_DIR]: clang-format, shellcheck, ruff, mypy and clang-tidy, on the tests too.
# BUILD_DIR is a finished build with the tests on; by default, that of scripts/test.sh.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

dir=$(realpath -m "${1:-$builds/release}")
if [[ ! -e $dir/compile_commands.json ]]; then
  say "There is no build in $dir. Run scripts/test.sh first."
  exit 1
fi
need_packages "${lint_packages[@]}"
cd "$root"

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# tidy BUILD_DIR PATHSPEC... names the files that the build leaves out, and checks the others.
tidy() {
  local file
  files "${@:2}" | while IFS= read -r -d '' file; do
    if grep -q -F "/$file\"" <(grep '"file":' "$1/compile_commands.json"); then
      printf '%s\0' "$file"
    else
      say "clang-tidy: this build does not compile $file"
    fi
  done | xargs -0 -r -n 2 -P "$(nproc)" clang-tidy --quiet -p "$1" \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
}

# Debian 12 has no ruff, and an old mypy, so they come from PyPI.
linters=$builds/linters
run_ruff() { files '*.py' '*.pyi' | xargs -0 -r "$linters/bin/ruff" "$@" --no-cache; }

# It takes longest by far, and uses the cores that the other linters leave idle.
say "clang-tidy, beside the others"
with_peers='tests/bench/algorithms/*.cpp'
tidy "$dir" '*.c' '*.cpp' ":!$with_peers" &
tidying=$!

status=0
say "clang-format"
files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.cl' |
  xargs -0 clang-format --dry-run --Werror || status=1

say "shellcheck"
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources || status=1

say "ruff and mypy"
scripts/python-environment.sh python3 "$linters" ruff==0.17.8 mypy==2.5.0 || status=1
run_ruff check && run_ruff format --check || status=1
"$linters/bin/mypy" --strict --cache-dir /dev/null bindings/python/mc_runtime || status=1

say "clang-tidy, on the benchmarks that have peers"
configure "$builds/peers" release -DBUILD_TESTING=ON -DMC_BENCH_PEERS=ON &&
  tidy "$builds/peers" "$with_peers" || status=1
wait "$tidying" || status=1

exit "$status"

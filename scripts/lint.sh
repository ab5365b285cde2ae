#!/usr/bin/env bash
# lint.sh [BUILD_DIR]: clang-format, shellcheck, ruff and clang-tidy on all code, tests included.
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

# Kernel sources that are only embedded as text have no compile command.
compiled() {
  local file
  while IFS= read -r -d '' file; do
    if grep -q -F "/$file\"" <(grep '"file":' "$dir/compile_commands.json"); then
      printf '%s\0' "$file"
    else
      say "clang-tidy: this build does not compile $file"
    fi
  done
}

# Debian 12 has no ruff, so it comes from PyPI.
run_ruff() {
  local environment=$builds/ruff
  if [[ ! -x $environment/bin/ruff ]]; then
    python3 -m venv "$environment" && "$environment/bin/pip" install --quiet ruff==0.17.8 || return
  fi
  files '*.py' | xargs -0 -r "$environment/bin/ruff" "$@" --no-cache --line-length 100
}

status=0
say "clang-format"
files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.cl' |
  xargs -0 clang-format --dry-run --Werror || status=1

say "shellcheck"
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources || status=1

say "ruff"
run_ruff check && run_ruff format --check || status=1

say "clang-tidy"
files '*.c' '*.cpp' | compiled |
  xargs -0 -n 4 -P "$(nproc)" clang-tidy --quiet -p "$dir" \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics || status=1

exit "$status"

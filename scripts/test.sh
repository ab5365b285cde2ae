#!/usr/bin/env bash
# Builds and runs every test.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

usage() {
  cat <<'TEXT'
Usage: scripts/test.sh [release|debug|asan|tsan] [--slow] [-DNAME=VALUE...] [CTEST_ARGUMENT...]
Installs missing packages, builds the preset (release by default) and runs its tests.
Under tsan, those are the tests labelled tsan.

  --slow        also runs the tests labelled release
  MC_BUILD_DIR  where to build, instead of build/
TEXT
}

preset=release
case ${1-} in
-h | --help) usage && exit ;;
release | debug | asan | tsan) preset=$1 && shift ;;
-* | '') ;;
*) usage >&2 && exit 2 ;;
esac

slow=
if [[ ${1-} == --slow ]]; then slow=yes && shift; fi

settings=()
while [[ ${1-} == -D*=* ]]; do
  settings+=("$1")
  shift
done
[[ $preset != tsan ]] || set -- --label-regex tsan "$@"
[[ $slow ]] || set -- --label-exclude release "$@"

need_packages "${build_packages[@]}" "${test_packages[@]}"

dir=$builds/$preset
configure "$dir" "$preset" -DBUILD_TESTING=ON "${settings[@]}"
build "$dir"

# Said again at the end, where a run with tests left out would look like a whole one.
trap name_lacking EXIT
ctest --test-dir "$dir" --output-on-failure --no-tests=error --parallel 2 "$@"

# shellcheck shell=bash
# What the tests of docs/install.md share. Each starts in an empty folder, which is also its home.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"
export HOME=$work CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-2}
unset DESTDIR

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

manual() { "$root/scripts/excerpt.sh" "$root/docs/install.md" "$1"; }

# follow_manual NAME [RUNNER...] runs the manual's commands of that name.
follow_manual() {
  local commands
  commands=$(manual "$1")
  "${@:2}" bash -euxc "$commands"
}

# new_project DIR [LINES] enters the manual's project, with LINES in place of its find_package.
new_project() {
  mkdir -p "$1" && cd "$1" || exit
  cp "$root/tests/install/app.c" .
  manual project | lines=${2-} awk '/^find_package/ && ENVIRON["lines"] { $0 = ENVIRON["lines"] } 1' \
    >CMakeLists.txt
}

# expect_adapters "NAME..." COMMAND... runs app.c on each.
expect_adapters() {
  local adapter
  for adapter in $1; do
    [[ $(MC_ADAPTERS=$adapter "${@:2}") == "$adapter" ]] || fail "${*:2} did not run on $adapter."
  done
}

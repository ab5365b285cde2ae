#!/usr/bin/env bash
# packages.sh COMMON_SH: need_packages on made-up systems. PATH holds only their commands and a few
# harmless ones, so nothing real is installed.
set -euo pipefail
common=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mock() {
  printf '#!%s\n' "$BASH" >"$system/$1"
  cat >>"$system/$1"
  chmod +x "$system/$1"
}

# new_system NAME USER_ID: it has no package manager yet.
new_system() {
  export system=$work/$1
  mkdir -p "$system/installed"
  touch "$system/installed/old"
  for command in dirname env grep realpath; do ln -s "$(command -v "$command")" "$system"; done
  mock id <<<"echo $2"
}

# As with the real one, a package that does not exist fails the whole command.
add_apt() {
  mock dpkg-query <<'TEXT'
[[ -e $system/installed/${!#} ]] && echo installed
TEXT
  mock apt-get <<'TEXT'
[[ $* == *' install '* && $* != *unknown* ]] || exit 100
while [[ $1 != --no-install-recommends ]]; do shift; done
for package in "${@:2}"; do : >"$system/installed/$package"; done
TEXT
}

# expect INSTALLED MESSAGES ENTRY...: MESSAGES is a pattern.
expect() {
  local installed=$1 pattern=$2 messages
  shift 2
  # shellcheck disable=SC2016 # the inner shell expands them
  messages=$(PATH=$system "$BASH" -euo pipefail -c 'source "$0"; need_packages "$@"' \
    "$common" "$@" 2>&1 </dev/null)
  # shellcheck disable=SC2053 # it is a pattern
  [[ $(cd "$system/installed" && echo *) == "$installed" && $messages == $pattern ]] && return
  printf '%s: expected "%s" and "%s", got:\n%s\n' "$system" "$installed" "$pattern" "$messages"
  ls "$system/installed"
  exit 1
}

new_system root 0 && add_apt
expect 'old' '' old tool:grep
expect 'new old tool' 'Installing with apt-get: new tool' old new tool:absent
expect 'new old other tool' 'Installing*unknown other*apt-get install unknown' unknown other

new_system user 1000 && add_apt
expect 'old' 'Packages are missing*apt-get install new' old new
mock sudo <<<'exit 1'
expect 'old' 'Packages are missing*apt-get install new' old new
mock sudo <<'TEXT'
[[ $1 == -n ]] || exec "$@"
TEXT
expect 'new old' 'Installing with apt-get: new' old new

new_system other_distribution 0
expect 'old' 'This system has no apt*  new' new tool:grep

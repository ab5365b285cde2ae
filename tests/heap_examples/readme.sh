#!/usr/bin/env bash
# readme.sh README EXAMPLE: every line of C that the README shows stands in the example.
set -euo pipefail
# shellcheck disable=SC2016 # the backticks are Markdown's
shown=$(sed -n '/^```c$/,/^```$/{/^```/!p}' "$1")
[[ -n $shown ]]
if grep -v -x -F -f "$2" <<<"$shown"; then
  echo "These lines of $1 are not in $2."
  exit 1
fi

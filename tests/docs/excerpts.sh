#!/usr/bin/env bash
# The code that the pages show is taken from the examples, which other tests build and run.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0

# expect_taken PAGE LANGUAGE FILE...: each line of the page's code in that language is in the files.
expect_taken() {
  local shown
  shown=$(sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{//!p}" "$1" | grep .)
  if grep -v -x -F -f <(cat "${@:3}") <<<"$shown"; then
    echo "These lines of $1 are not in ${*:3}." && status=1
  fi
}

expect_taken README.md c examples/first_kernel/main.c
expect_taken docs/adapters.md cmake examples/adapter/CMakeLists.txt
expect_taken docs/ahead-of-time.md c examples/ahead_of_time/*.c
expect_taken docs/ahead-of-time.md cmake examples/ahead_of_time/CMakeLists.txt
expect_taken docs/integrations.md c examples/particles/main.c
expect_taken docs/integrations.md cpp examples/cxx/*

exit "$status"

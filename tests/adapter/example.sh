#!/usr/bin/env bash
# Follows docs/adapters.md against a moved installation, then checks that the run could have failed.
# shellcheck source=tests/aot/common.sh
source "$(dirname "$0")/../aot/common.sh"

install_and_move
cp -r "$SOURCE_DIR/examples/adapter" adapter
cd adapter
export conformance=$BUILD_DIR/bin/conformance
commands=$(shown adapters.md sh)
eval "$commands" >log 2>&1 || fail "$(cat log)"

grep -q "Example device" log
for suite in devices memory transfer between queues pool_blocks pool_growth pool_options \
  pool_exhaustion pool_order heap_host; do
  grep -q "PASS.* $suite::" log || fail "nothing of $suite ran"
done
grep -q "SKIP.* sort::" log

refuses "No test passed" "$conformance" --filter 'sort/*'
refuses "have_the_capabilities" "$conformance" --filter 'devices/*'
refuses "is no capability" env MC_TEST_CLAIMS=host "$conformance" --filter 'devices/*'

# build_with_fault SED_SCRIPT
build_with_fault() {
  sed "$1" "$SOURCE_DIR/examples/adapter/adapter.c" >adapter.c
  "$CMAKE" --build build >/dev/null
}
build_with_fault 's/memcpy(to, from, size)/memcpy(to, from, size - 1)/'
refuses "FAIL" "$conformance" --filter 'transfer/*'
build_with_fault '/\.marker_query =/d'
refuses "lacks the required slot marker_query" "$BUILD_DIR/bin/first_kernel"
build_with_fault '/\.compute_units =/d'
refuses "has no compute_units" "$BUILD_DIR/bin/first_kernel"

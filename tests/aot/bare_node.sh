#!/usr/bin/env bash
# Builds the example as a user would, and runs it on each adapter as on a node with nothing else.
# shellcheck source=tests/aot/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
cp -r "$SOURCE_DIR/examples/ahead_of_time" "my project"
configure "my project"
"$CMAKE" --build build
for adapter in "${adapters[@]}"; do
  says "30300 items in rows of up to 100" bare "$adapter" build/rows
  [[ $adapter == opencl ]] ||
    refuses mc_program_build bare "$adapter" "$BUILD_DIR/bin/first_kernel"
done
refuses "Read-only" "$READ_ONLY" "$(command -v touch)" "$work/new"
pocl=/etc/OpenCL/vendors/pocl.icd
if [[ $HAS_OPENCL && -e $pocl ]]; then
  refuses "needs a writable folder" bare opencl OCL_ICD_VENDORS=$pocl POCL_CACHE_DIR=/dev/null/none build/rows
fi

# The manual's commands work.
if command -v pkg-config >/dev/null; then
  # pkg-config's output is split into words, so this takes a prefix with no space.
  ln -s "the prefix" prefix
  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix/" -name mc-runtime.pc)") \
    bash -ec "cd 'my project'; $(shown ahead-of-time.md sh)"
  bare native_cpu "$PERFORM" "my project/rows.image" load
fi

# The rest is about the build, and one target shows it.
targets=(native_cpu:portable)
configure "my project"
says "Building the kernels" "$CMAKE" --build build
[[ $("$CMAKE" --build build) != *"Building the kernels"* ]] || fail "an idle build ran mc-compile"

sed -i 's/LONGEST_ROW 100/LONGEST_ROW 10/' "my project/row.h"
"$CMAKE" --build build
says "3300 items in rows of up to 10" bare native_cpu build/rows

sed -i 's/a > b/a < b/' "my project/operators.h"
"$CMAKE" --build build
says "3300 items in rows of up to 1" bare native_cpu build/rows
[[ $(bare native_cpu build/rows) != *"up to 10" ]] || fail "the old order is still in use"

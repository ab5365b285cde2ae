#!/usr/bin/env bash
# every_algorithm.sh LIBRARY: an image made from a rehearsal lacks nothing that the real calls need.
# shellcheck source=tests/aot/common.sh
source "$(dirname "$0")/common.sh"

"$BUILD_DIR/bin/mc-compile" "${targets[@]/#/--target=}" --algorithms="$1" -o all.image
for adapter in native_cpu ${DOUBLES:+cuda}; do
  bare "$adapter" "$PERFORM" all.image
done

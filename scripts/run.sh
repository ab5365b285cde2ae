#!/usr/bin/env bash
# Builds and runs examples/dynamic_graph. Only the example writes to stdout.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

if [[ ${1-} == -h || ${1-} == --help ]]; then
  cat <<'TEXT'
Usage: scripts/run.sh [EDGE_LIST]
Installs missing packages, builds mc-runtime, and counts the triangles of a graph that kernels grow
with malloc and free. With no file, the graph is generated.

  MC_ADAPTERS   the device to run on, such as native_cpu, opencl or cuda
  MC_BUILD_DIR  where to build, instead of build/
TEXT
  exit
fi

packages=("${build_packages[@]}")
adapters=${MC_ADAPTERS-}
if [[ ${adapters,,} =~ (^|[,\;])[[:space:]]*opencl ]] &&
  ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; then
  packages+=(pocl-opencl-icd)
fi
need_packages "${packages[@]}"

dir=$builds/run
mkdir -p "$dir"
say "Building in $dir"
if ! {
  flock 9 && configure "$dir" release -DBUILD_TESTING=OFF && build "$dir"
} 9>"$dir/lock" 2>"$dir/log"; then
  cat "$dir/log" >&2
  name_lacking
  exit 1
fi

exec "$dir/bin/dynamic_graph" "$@"

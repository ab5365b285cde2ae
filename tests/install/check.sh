#!/usr/bin/env bash
# check.sh CMAKE BUILD_DIR LIBDIR BINDIR: installs, moves the installation, and uses it through
# mc-info, the CMake package and pkg-config. LIBDIR and BINDIR are relative to the prefix.
set -euxo pipefail
cmake=$1 build=$2 libdir=$3 bindir=$4
consumer=$(cd "$(dirname "$0")/consumer" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

DESTDIR='' "$cmake" --install "$build" --prefix "$work/first"
mv first moved
prefix=$(realpath moved)
export MC_ADAPTERS=native_cpu

# The test doubles would pass for a driver.
[[ -z $(find "$prefix" -name 'libcuda*' -o -name 'libnvrtc*' -o -name '*fake*') ]]

[[ $("$prefix/$bindir/mc-info") == *"$prefix/$libdir/mc-runtime/libmc_adapter_native_cpu.so.0"* ]]

"$cmake" -S "$consumer" -B with-cmake -DCMAKE_PREFIX_PATH="$prefix"
"$cmake" --build with-cmake
[[ $(with-cmake/consumer) == native_cpu ]]

if command -v pkg-config; then
  read -r -a flags < <(PKG_CONFIG_PATH=moved/$libdir/pkgconfig pkg-config --cflags --libs mc-runtime)
  "$CC" "$consumer/main.c" "${flags[@]}" -o with-pkg-config
  [[ $(LD_LIBRARY_PATH=moved/$libdir ./with-pkg-config) == native_cpu ]]
fi

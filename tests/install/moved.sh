#!/usr/bin/env bash
# moved.sh BUILD_DIR LIBDIR BINDIR: installs, moves the installation, and uses it through mc-info,
# the CMake package and pkg-config. LIBDIR and BINDIR are relative to the prefix.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
build=$1 libdir=$2 bindir=$3

cmake --install "$build" --prefix first
prefix="$work/moved here"
mv first "$prefix"

strays=$(find "$prefix" -name 'libcuda*' -o -name 'libnvrtc*' -o -name 'libmc_adapter_*' |
  grep -v -E 'libmc_adapter_(native_cpu|opencl|cuda)\.so\.0$' || true)
[[ -z $strays ]] || fail "Parts of tests or examples were installed:" "$strays"
if grep -r -l -I -F -e "$build" -e "$root/" -e "$work/first" "$prefix"; then
  fail "Those files name a path of the build."
fi

[[ $("$prefix/$bindir/mc-info") == *"$prefix/$libdir/mc-runtime/libmc_adapter_native_cpu.so.0"* ]] ||
  fail "mc-info does not find the moved adapter."

new_project with-cmake
follow_manual build env CMAKE_PREFIX_PATH="$prefix"
expect_adapters native_cpu build/app

# The shell splits pkg-config's answer at spaces.
command -v pkg-config || exit 0
mv "$prefix" "$work/again"
export PKG_CONFIG_PATH=../again/$libdir/pkgconfig LD_LIBRARY_PATH=../again/$libdir
follow_manual pkg-config
expect_adapters native_cpu ./app

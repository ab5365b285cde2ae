#!/usr/bin/env bash
# arm-check.sh [-DNAME=VALUE...]: compiles and links the loader and the adapters for 64-bit Arm, with
# warnings as errors. It runs none of them.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

need_packages "${build_packages[@]}" "${arm_packages[@]}"
compiler=aarch64-linux-gnu-gcc
dir=$builds/arm
mkdir -p "$dir"

# Debian has Arm's ICD Loader only for Arm systems. To be linked, one with the same names will do.
opencl=$dir/libOpenCL.so
if [[ ! -e $opencl ]]; then
  nm --dynamic --defined-only "$(cc -print-file-name=libOpenCL.so)" |
    sed -n -E 's/.* T (cl\w+).*/void \1(void) {}/p' | "$compiler" -shared -x c - -o "$opencl"
fi

configure "$dir" release -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER="$compiler" -DOpenCL_LIBRARY="$opencl" -DMC_WERROR=ON -DBUILD_TESTING=OFF \
  -DMC_BUILD_EXAMPLES=OFF -DMC_BUILD_TOOLS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON "$@"
build "$dir"

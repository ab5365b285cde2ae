#!/usr/bin/env bash
# rmm.sh CXX TOOLKIT LOADER DRIVER: builds the RMM example with RMM's wheel, and runs the test of
# mc::cuda_resource against the libcu++ in it. The CUDA runtime, and so the example, needs a GPU.
set -euo pipefail
compiler=$1 toolkit=$2 loader=$3 simulated_driver=$4
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/python"
"$scratch/python/bin/pip" install --quiet --no-deps --target "$scratch" \
  librmm-cu13==26.10.0 rapids-logger==0.3.0
compile() {
  "$compiler" -std=c++20 -Wall -Werror -I"$root/include" -isystem "$scratch/librmm/include" \
    -isystem "$scratch/librmm/include/rapids" -isystem "$scratch/rapids_logger/include" \
    -isystem "$toolkit/include" "$@" "$loader" -Wl,-rpath,"$(dirname "$loader")"
}
compile "$root/examples/cxx/rmm.cpp" -o "$scratch/example" "$scratch/librmm/lib64/librmm.so" \
  -L"$scratch/rapids_logger/lib64" -lrapids_logger -L"$toolkit/lib64" -lcudart
compile "$root/tests/cxx/cuda_resource.cpp" -o "$scratch/test" "$simulated_driver"
"$scratch/test"

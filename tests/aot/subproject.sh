#!/usr/bin/env bash
# The function in a C++ project that fetches this one, for a target of another folder; and the
# dynamic graph on a bare node.
# shellcheck source=tests/aot/common.sh
source "$(dirname "$0")/common.sh"

mkdir -p project/program
cp "$SOURCE_DIR"/examples/ahead_of_time/*.[ch] project/program
mv project/program/main.c project/program/main.cpp
echo '#include <mc/rehearse.h>
#include "operators.h"
void mc_rehearse(mc_queue *queue, size_t n, void *const *arrays) {
    mc_sort(queue, longest_first(), arrays[0], n);
    mc_reduce(queue, mc_sum(TYPE), arrays[0], n, arrays[1]);
}' >project/algorithms.cpp
cat >project/program/CMakeLists.txt <<'END'
add_executable(rows main.cpp)
target_link_libraries(rows PRIVATE mc::loader)
target_include_directories(rows PRIVATE .)
target_compile_definitions(rows PRIVATE TYPE=MC_U32)
END
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user CXX)
include(FetchContent)
FetchContent_Declare(mc-runtime SOURCE_DIR $ENV{SOURCE_DIR})
FetchContent_MakeAvailable(mc-runtime)
add_subdirectory(program)
mc_add_kernels(rows row_kernels SOURCE program/kernels.h ALGORITHMS algorithms.cpp)
END
configure project -G "Unix Makefiles" -DCMAKE_C_FLAGS= -DMC_BUILD_EXAMPLES=ON -DMC_GRAPH_AHEAD_OF_TIME=ON
"$CMAKE" --build build --parallel 2 --target rows dynamic_graph

printf '0 1\n1 2\n2 0\n2 3\n' >triangle.txt
for adapter in "${adapters[@]}"; do
  says "30300 items in rows of up to 100" bare "$adapter" build/program/rows
  bare "$adapter" build/_deps/mc-runtime-build/bin/dynamic_graph triangle.txt >report
  grep -Eq '^triangles:? +1$' report || fail "$(cat report)"
done

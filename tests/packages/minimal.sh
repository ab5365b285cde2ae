#!/usr/bin/env bash
# minimal.sh MAIN_JOB: a bare system with no CUDA toolkit builds the packages. On another, the loader
# and one adapter, with what they declare and nothing more, run the main job, built beforehand.
# shellcheck source=tests/packages/system.sh
source "$(dirname "$0")/system.sh"
main_job=$1

# expect_triangles ADAPTER, in the complete graph of five vertices.
expect_triangles() {
  local output
  output=$(printf '%s\n' {1\ {2,3,4,5},2\ {3,4,5},3\ {4,5},4\ 5} |
    inside user env MC_ADAPTERS="$1" /main_job -)
  grep -x 'triangles: 10' <<<"$output" || fail "On $1, the main job said:" "$output"
}

expect_absent() {
  if inside user env MC_ADAPTERS="$1" /main_job /dev/null 2>message; then fail "$1 was found."; fi
  grep 'adapters found' message
}

new_system builder
cp -a builder user
follow_manual package inside builder 2>&1 | tee log
grep -F 'The CUDA adapter is left out' log
cp -R builder/sources/packages user/sources
cp "$main_job" user/main_job

follow_manual apt-native inside user
expect_triangles native_cpu
expect_absent opencl

follow_manual apt-swap inside user
inside user apt-get autoremove -y
expect_triangles opencl
expect_absent native_cpu

inside user sh -c 'apt-get install -y ./packages/*.deb cmake make pkg-config'
inside user mc-info
new_project user/sources/app
follow_manual build inside user env --chdir=app
follow_manual pkg-config inside user env --chdir=app
[[ $(inside user app/build/app) == native_cpu && $(inside user app/app) == native_cpu ]]

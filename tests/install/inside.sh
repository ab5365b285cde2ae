#!/usr/bin/env bash
# inside.sh fetched|subdirectory "ADAPTER...": mc-runtime as part of a user's project.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
adapters=$2

# add_to_project BLOCK
add_to_project() {
  local block
  block=$(manual "$1")
  new_project "a project" "include(\"$root/tests/install/settings.cmake\")"$'\n'"$block"
}

# Of the program's own compiler flags, only the way to the headers may be ours.
expect_little_else() {
  local others flags
  others=$(find build -type f -executable -not -path '*/CMakeFiles/*' -not -path '*-src/*' \
    -not -name app -not -name 'libmc_loader*' -not -name 'libmc_adapter_*')
  [[ -z $others ]] || fail "More was built:" "$others"
  [[ -z $(find build -type d -name tests -not -path '*-src/*') ]] || fail "The tests were added."
  flags=$(grep -F -- '-c ' log | grep -F /app.c)
  [[ ! $flags =~ \ -(W|O[1-3]|D_GNU|fPIC|fvis|fno-) ]] || fail "The program got our flags:" "$flags"
}

# No build type, only the program's target, and then the user's own installation.
fetched() {
  "$root/scripts/packaging/export.sh" upstream
  git -C upstream init --quiet --initial-branch=main
  git -C upstream add --all
  git -C upstream -c user.name=test -c user.email=test commit --quiet --message=Sources
  add_to_project fetch
  manual project-install >>CMakeLists.txt
  cmake -B build "-DMC_RUNTIME_URL=file://$work/upstream"
  follow_manual build env VERBOSE=1 | tee log
  expect_adapters "$adapters" build/app
  expect_little_else

  cmake --install build --prefix first
  rm -r build
  mv first moved
  expect_adapters "$adapters" moved/bin/app
  [[ ! -e moved/include ]] || fail "Our headers were installed with the user's program."
}

# A project whose every setting would break the libraries, if it reached them.
subdirectory() {
  add_to_project subdirectory
  "$root/scripts/packaging/export.sh" mc-runtime
  if command -v ninja; then export CMAKE_GENERATOR='Ninja Multi-Config'; fi
  cmake -B build -DBUILD_TESTING=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-ffast-math \
    -DCMAKE_C_STANDARD=99 -DCMAKE_C_EXTENSIONS=OFF -DCMAKE_DEBUG_POSTFIX=d \
    "-DCMAKE_LIBRARY_OUTPUT_DIRECTORY_DEBUG=$PWD/build/libraries" \
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG=$PWD/build" -DCMAKE_UNITY_BUILD=ON
  cmake --build build --verbose | tee log
  expect_adapters "$adapters" build/app
}

"$1"

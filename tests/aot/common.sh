# shellcheck shell=bash
# What the scripts that build outside the tree share. CTest gives them these variables:
#   SOURCE_DIR, BUILD_DIR, CMAKE, CC, READ_ONLY, PERFORM
#   DOUBLES     the folder of the CUDA doubles, or empty
#   HAS_OPENCL  1, or empty
set -euo pipefail
: "${DOUBLES:=}" "${HAS_OPENCL:=}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$work"
export MC_NVRTC=$DOUBLES/libnvrtc.so.13

fail() {
  echo "$*" >&2
  exit 1
}

# says TEXT COMMAND...: the command succeeds, and prints the text.
says() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
  [[ $output == *"$1"* ]] || fail "expected \"$1\" from ${*:2}, got: $output"
}

# refuses TEXT COMMAND...: the command fails, not by a signal, and prints the text.
refuses() {
  local output status=0
  output=$("${@:2}" 2>&1) || status=$?
  ((status > 0 && status < 126)) || fail "${*:2} gave status $status: $output"
  [[ $output == *"$1"* ]] || fail "expected \"$1\" from ${*:2}, got: $output"
}

# shown PAGE LANGUAGE prints the page's code in that language.
shown() {
  sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{//!p}" "$SOURCE_DIR/docs/$1" | grep .
}

# bare ADAPTER [NAME=VALUE...] PROGRAM...: runs it with no C compiler, no NVRTC and no writable
# folder. PoCL is itself a compiler, and needs a linker and a folder for each kernel that it runs.
bare() {
  local adapter=$1 none=$work/none guard=("$READ_ONLY") driver=()
  shift
  if [[ $adapter == opencl ]]; then
    guard=()
    driver=("POCL_CACHE_DIR=${POCL_CACHE_DIR:-$work/pocl}" "PATH=$work/linker")
    mkdir -p "$work/linker"
    ln -sf "$(command -v ld)" "$work/linker/ld"
    none=/dev/null/none
  fi
  "${guard[@]}" "$(command -v env)" -i "MC_ADAPTERS=$adapter" "LD_LIBRARY_PATH=$DOUBLES" \
    {PATH,CC,MC_NVRTC,HOME,TMPDIR,XDG_CACHE_HOME,MC_CACHE_DIR}="$none" "${driver[@]}" "$@"
}

# The adapters that this build can run, and a target for each.
# shellcheck disable=SC2034
adapters=(native_cpu ${DOUBLES:+cuda} ${HAS_OPENCL:+opencl})
targets=(native_cpu:portable ${DOUBLES:+cuda:sm_75} source)

# Installs the build, moves the installation, and lets CMake find it.
install_and_move() {
  DESTDIR='' "$CMAKE" --install "$BUILD_DIR" --prefix "$work/first" >/dev/null
  mv "$work/first" "$work/the prefix"
  export CMAKE_PREFIX_PATH="$work/the prefix" PATH="$work/the prefix/bin:$PATH"
}

# configure FOLDER [ARGUMENT...] configures a project into ./build, for the targets above.
configure() {
  "$CMAKE" -S "$1" -B build "-DMC_KERNEL_TARGETS=$(IFS=';' && echo "${targets[*]}")" \
    -DCMAKE_C_FLAGS='-Wall -Wextra -Wpedantic -Werror' "${@:2}" >/dev/null
}

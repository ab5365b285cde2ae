# shellcheck shell=bash disable=SC2034 # the scripts that source this one use its variables
# What run.sh, test.sh and .ci/run share: installing packages, and building a preset.
# All of it reports on stderr, and none of it changes the working directory.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
builds=$(realpath -m "${MC_BUILD_DIR:-$root/build}")

# A Debian package, and after a colon a command that makes it unnecessary.
build_packages=(cmake:cmake ninja-build:ninja gcc:cc libc6-dev ocl-icd-opencl-dev)
packaging_packages=(build-essential cmake ninja-build debhelper rpm:rpmbuild libcjson-dev libcsv-dev)
test_packages=(g++:c++ pkg-config:pkg-config spin:spin libcriterion-dev libcjson-dev libcsv-dev
  libxml2-utils:xmllint bsdutils:script valgrind:valgrind
  libmimalloc-dev pocl-opencl-icd oclgrind:oclgrind libopenmpi-dev openmpi-bin clang:clang libclang-rt-dev)
test_packages+=("${packaging_packages[@]}" abigail-tools:abidiff git:git lintian:lintian
  rpmlint:rpmlint gpg:gpg gpg-agent:gpg-agent python3:python3)
test_packages+=(doxygen:doxygen python3-dev python3-venv)
lint_packages=(git:git clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck
  python3-venv libomp-dev) # clang-tidy cannot read gcc's omp.h
peer_packages=(libmimalloc-dev libtbb-dev libhwy-dev libboost-dev)
lint_packages+=("${peer_packages[@]}")
arm_packages=() # on Arm, the system's own gcc is aarch64-linux-gnu-gcc
[[ $HOSTTYPE == aarch64 ]] || arm_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

# Those that need_packages could not install.
lacking=()

say() { printf '%s\n' "$*" >&2; }

has() { command -v "$1" >/dev/null; }

uses_apt() { has dpkg-query && has apt-get; }

is_installed() {
  if [[ $1 == *:* ]] && has "${1#*:}"; then return 0; fi
  uses_apt && dpkg-query --show --showformat='${db:Status-Status}\n' "${1%:*}" 2>/dev/null |
    grep -q -x installed
}

find_lacking() {
  local entry
  lacking=()
  for entry in "$@"; do
    is_installed "$entry" || lacking+=("${entry%:*}")
  done
}

# sudo asks for a password only where somebody can type one.
can_install() {
  uses_apt || return 1
  (($(id -u) == 0)) && return 0
  has sudo && { sudo -n true 2>/dev/null || { [[ -t 0 && -t 2 ]] && sudo -v; }; }
}

apt_get() {
  local as_root=()
  (($(id -u) == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "$@" >&2 </dev/null
}

# Neither an unreachable source nor a package that this release lacks stops the others.
install_packages() {
  local package
  apt_get update || true
  apt_get install --no-install-recommends "$@" && return
  for package in "$@"; do
    apt_get install --no-install-recommends "$package" || true
  done
}

name_lacking() {
  ((${#lacking[@]})) || return 0
  if uses_apt; then
    say "Packages are missing, and what needs them is left out. To add them, run as root:"
    say "  apt-get install ${lacking[*]}"
  else
    say "This system has no apt. What is left out may need its counterparts of these Debian packages:"
    say "  ${lacking[*]}"
  fi
}

# need_packages ENTRY...: installs those that are missing, or else names them.
need_packages() {
  find_lacking "$@"
  if ((${#lacking[@]})) && can_install; then
    say "Installing with apt-get: ${lacking[*]}"
    install_packages "${lacking[@]}"
    find_lacking "$@"
  fi
  name_lacking
}

# configure DIR PRESET [CMAKE_ARGUMENT...]
configure() {
  local dir=$1 preset=$2 generator=()
  shift 2
  if ! has cmake; then
    say "Nothing can be built without CMake 3.22 or later."
    return 1
  fi
  if [[ ! -e $dir/CMakeCache.txt ]] && has ninja; then generator=(-G Ninja); fi
  cmake -S "$root" -B "$dir" --preset "$preset" "${generator[@]}" "$@" >&2
}

# build DIR
build() { cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2; }

#!/usr/bin/env bash
# built.sh PROGRAM "ADAPTER...": builds all packages from a tree without git, lints them, and
# installs and removes adapters in empty roots, under a PROGRAM that was built beforehand (app.c).
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/../install/common.sh"
program=$1 adapters=$2

list_tree() { find . -path ./packages -prune -o -type f -printf '%p %s %T@\n' | sort; }

build_packages() {
  local before
  before=$(list_tree)
  follow_manual package
  [[ $(list_tree) == "$before" ]] || fail "The sources were touched."
}

expect_names() {
  local debs=(libmc-loader0 libmc-runtime-dev mc-runtime-tools) adapter
  local rpms=(libmc_loader0 mc-runtime-devel mc-runtime-tools)
  for adapter in $adapters; do
    debs+=("libmc-adapter-${adapter/_/-}0")
    rpms+=("libmc_adapter_${adapter}0")
  done
  for name in "${debs[@]}"; do ls packages/"$name"_*.deb; done
  for name in "${rpms[@]}"; do ls packages/"$name"-[0-9]*.rpm; done
}

expect_loader_needs_only_libc() {
  local needs
  needs=$(dpkg-deb --field packages/libmc-loader0_*.deb Depends)
  [[ $needs =~ ^libc6\ \([^,]*$ ]] || fail "The loader's DEB needs $needs."
  needs=$(rpm --query --requires --package packages/libmc_loader0-*.rpm)
  if grep -v -E '^(libc\.so|ld-linux|rtld|rpmlib|/sbin/ldconfig)' <<<"$needs"; then
    fail "The loader's RPM needs those."
  fi
}

# The key and rpm's database lie in this test's home.
lint() (
  export GNUPGHOME=$work/keys KEY=test
  mkdir -m 700 "$GNUPGHOME"
  trap 'gpgconf --kill gpg-agent' EXIT
  printf '%s\n' "%_dbpath $work/database" "%__gpg $(command -v gpg)" >"$HOME/.rpmmacros"
  gpg --batch --passphrase '' --quick-generate-key "$KEY" rsa2048
  follow_manual lint
)

# The host supplies the dependencies; tests/packages/minimal.sh shows that they are the right ones.
in_deb_root() { dpkg --root="$system" --log=/dev/null --force-depends,not-root,bad-path "$@"; }
deb_install() { in_deb_root --install packages/"${1//_/-}"_*.deb; }
deb_remove() { in_deb_root --remove "${1//_/-}"; }

as_root=()
(($(id -u) == 0)) || as_root=(unshare --map-root-user)
in_rpm_root() { "${as_root[@]}" rpm --root="$system" --nodeps --noscripts "$@"; }
rpm_install() { in_rpm_root --install --nosignature packages/"$1"-*.rpm; }
rpm_remove() { in_rpm_root --erase "$1"; }

# expect_default ADAPTER|nothing
expect_default() {
  local found libraries
  libraries=$(find "$system" -name libmc_loader.so.0 -printf %h)
  found=$(LD_LIBRARY_PATH=$libraries "$program") || found=nothing
  [[ $found == "$1" ]] || fail "The program found $found, not $1."
}

# swap_adapters deb|rpm
swap_adapters() {
  system=$work/$1
  mkdir -p "$system/var/lib/dpkg"
  "$1_install" libmc_loader0
  expect_default nothing
  "$1_install" libmc_adapter_native_cpu0
  expect_default native_cpu
  "$1_remove" libmc_adapter_native_cpu0
  expect_default nothing
  "$1_install" libmc_adapter_opencl0
  expect_default opencl
}

"$root/scripts/packaging/export.sh" "the sources"
cd "the sources"
build_packages
expect_names
expect_loader_needs_only_libc
swap_adapters deb
swap_adapters rpm
lint

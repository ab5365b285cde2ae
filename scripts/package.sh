#!/usr/bin/env bash
# Builds the DEBs of debian/ and the RPMs of scripts/packaging/mc-runtime.spec, from a copy of the
# sources in a temporary folder.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

usage() {
  cat <<'TEXT'
Usage: scripts/package.sh [--deb|--rpm] [--without-cuda] [--check] OUTDIR
Installs missing tools, and builds DEBs and RPMs into OUTDIR, their sources into OUTDIR/source.

  --deb, --rpm    only that kind
  --without-cuda  leaves the CUDA adapter out, as happens anyway where there is no toolkit
  --check         also runs the tests in each build
TEXT
}

kinds=(deb rpm) cuda=yes check='' out=''
for argument; do
  case $argument in
  -h | --help) usage && exit ;;
  --deb | --rpm) kinds=("${argument#--}") ;;
  --without-cuda) cuda='' ;;
  --check) check=yes ;;
  -* | '') usage >&2 && exit 2 ;;
  *)
    [[ -z $out ]] || { usage >&2 && exit 2; }
    out=$(realpath -m -- "$argument")
    ;;
  esac
done
[[ $out ]] || { usage >&2 && exit 2; }

finds_cuda() {
  cmake -S "$work/$name" -B "$work/probe" -DBUILD_TESTING=OFF -DMC_BUILD_EXAMPLES=OFF \
    -DMC_ADAPTER_CUDA=ON &>/dev/null
}

# The toolkit is seldom a package, so the dependencies are checked without it.
build_deb() (
  cd "$work/$name"
  local profiles=()
  [[ $check ]] || profiles+=(nocheck)
  DEB_BUILD_PROFILES="pkg.mc-runtime.nocuda ${profiles[*]}" dpkg-checkbuilddeps
  [[ $cuda ]] || profiles+=(pkg.mc-runtime.nocuda)
  DEB_BUILD_PROFILES=${profiles[*]} \
    DEB_BUILD_OPTIONS="${DEB_BUILD_OPTIONS-} noautodbgsym $([[ $check ]] || echo nocheck)" \
    dpkg-buildpackage --no-sign --no-check-builddeps
  cp "$work"/*.deb "$out"
  cp "$work"/mc-runtime_*.{dsc,tar.xz} "$out/source"
)

# Where apt installs the dependencies, rpm's database does not know of them.
build_rpm() {
  local options=(--define "_topdir $work/rpm" --define "_sourcedir $work"
    --define "packager The mc-runtime developers")
  if uses_apt; then options+=(--nodeps --dbpath "$work/rpm/database"); fi
  [[ $cuda ]] || options+=(--without cuda)
  [[ $check ]] || options+=(--without check)
  rpmbuild -ba "${options[@]}" "$work/$name/scripts/packaging/mc-runtime.spec"
  cp "$work"/rpm/RPMS/*/*.rpm "$out"
  cp "$work"/rpm/SRPMS/*.rpm "$out/source"
}

need_packages "${build_packages[@]}" "${packaging_packages[@]}" ${check:+"${test_packages[@]}"}
mkdir -p "$out/source"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

name=mc-runtime-$(awk '$1 == "Version:" { print $2 }' "$root/scripts/packaging/mc-runtime.spec")
"$root/scripts/packaging/export.sh" "$work/$name"
tar --create --gzip --file "$work/$name.tar.gz" --directory "$work" "$name"
if [[ $cuda ]] && ! finds_cuda; then cuda=''; fi

for kind in "${kinds[@]}"; do "build_$kind" >&2; done

[[ $cuda ]] || say "The CUDA adapter is left out. It needs a CUDA toolkit, 12 or later, to build."
say "The packages are in $out:"
find "$out" -maxdepth 1 \( -name '*.deb' -o -name '*.rpm' \) -newer "$work/$name.tar.gz" | sort

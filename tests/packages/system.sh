# shellcheck shell=bash
# A minimal Debian of this machine's release, in a folder of the test's. It takes root and a mirror.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../install/common.sh"

# new_system NAME: it installs no recommended packages, and has the sources in /sources.
new_system() {
  local release
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  mmdebstrap --quiet --variant=apt --skip=cleanup/apt/lists \
    --aptopt='APT::Install-Recommends "false"' "$release" "$work/$1"
  "$root/scripts/packaging/export.sh" "$work/$1/sources"
}

# inside NAME COMMAND... runs it in /sources, with nothing of the host's environment but the way to
# the mirror. The mounts end with the command.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount sh -ec 'for folder in dev proc sys; do mount --rbind /$folder "$0/$folder"; done
    exec chroot "$0" "$@"' "$work/$1" \
    env --ignore-environment --chdir=/sources PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
    DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} "${@:2}"
}

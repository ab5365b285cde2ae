#!/usr/bin/env bash
# versions.sh VERSION: the recipes have the project's version.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/../install/common.sh"
version=$1

[[ $(head -n 1 "$root/debian/changelog") == "mc-runtime ($version) "* ]] ||
  fail "debian/changelog does not start with version $version."
grep -x "Version: *$version" "$root/scripts/packaging/mc-runtime.spec" ||
  fail "The spec file does not have version $version."

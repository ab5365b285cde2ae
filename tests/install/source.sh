#!/usr/bin/env bash
# The manual's way from the sources to an installation.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/packaging/export.sh" sources
(cd sources && follow_manual source)
rm -r sources
[[ $(.local/bin/mc-info) == *'native_cpu: loaded'* ]] || fail "The installation has no adapter."

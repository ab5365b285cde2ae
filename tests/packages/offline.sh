#!/usr/bin/env bash
# With only the declared build dependencies, all from Debian's main, and with no network, the
# packages without CUDA build and pass their tests.
# shellcheck source=tests/packages/system.sh
source "$(dirname "$0")/system.sh"

new_system builder
follow_manual free-dependencies inside builder
follow_manual free-build inside builder unshare --net 2>&1 | tee log
grep -F '100% tests passed' log
grep -E 'conformance.opencl .* Passed' log
ls builder/libmc-adapter-{native-cpu,opencl}0_*.deb
[[ -z $(find builder -maxdepth 1 -name '*cuda*') ]] || fail "A CUDA package was built."

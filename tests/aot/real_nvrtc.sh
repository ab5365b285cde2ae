#!/usr/bin/env bash
# real_nvrtc.sh NVRTC LIBRARY TARGET...: with no driver, the real compiler gives each target of each
# program its cubin or PTX. The library defines mc_rehearse.
# shellcheck source=tests/aot/common.sh
source "$(dirname "$0")/common.sh"
export MC_NVRTC=$1
library=$2
shift 2

"$BUILD_DIR/bin/mc-compile" --verbose "${@/#/--target=cuda:}" --algorithms="$library" \
  -o gpu.image "$SOURCE_DIR/examples/ahead_of_time/kernels.h" 2>log || fail "$(cat log)"
programs=$(grep -c "built .* for cuda:$1:" log)
((programs >= 3))

for target; do
  # A part is the target's name, a zero, the code's size and the code. 0xbe is ELF's EM_CUDA.
  code='\x7fELF.{14}\xbe\x00'
  [[ $target == sm_* ]] || code="//[^\\x00]*\\.target sm_${target#compute_} "
  found=$(tr '\n' ' ' <gpu.image | LC_ALL=C grep -aoP "cuda:$target\\x00.{8}$code" | wc -l)
  ((found == programs)) || fail "$found of $programs programs have code for $target"
done

# The image is whole: it is refused only for what it was not asked to hold.
refuses "add native_cpu:" bare native_cpu "$PERFORM" gpu.image load

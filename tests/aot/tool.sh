#!/usr/bin/env bash
# mc-compile's command line, its reading of includes, and the choice among CUDA's targets.
# shellcheck source=tests/aot/common.sh
source "$(dirname "$0")/common.sh"
PATH=$BUILD_DIR/bin:$PATH

compile() {
  mc-compile -t native_cpu:portable -o out.image "$@"
}

echo '#include <mc/kernel.h>
MC_KERNEL void set(MC_GLOBAL int *out) { *out = 1; }' >plain.h

refuses "give a source" mc-compile -o out.image
refuses "with -o" mc-compile plain.h
refuses "one source" compile plain.h plain.h
refuses "no name in C" compile -s 1st plain.h
refuses "ADAPTER=WORD" compile -X -O2 plain.h
refuses "use -D or -I" compile -X cuda=-DX plain.h
refuses "cannot read missing.h" compile missing.h
refuses "cannot read ." compile .
refuses "cannot write" mc-compile -t source -o /dev/full plain.h
refuses "is an input" mc-compile -t source -o ./plain.h plain.h
refuses "no adapter of this name" compile -t metal plain.h
refuses "targets are: portable" mc-compile -t native_cpu:mmx -o out.image plain.h
refuses "no C compiler" env CC=/dev/null mc-compile -t native_cpu -o out.image plain.h
[[ -z $HAS_OPENCL ]] || refuses "The target source serves" compile -t opencl plain.h
iconv -t UTF-16 plain.h >wide.h
refuses "save it as UTF-8" compile wide.h
[[ ! -e out.image ]] || fail "a failed run left an image"

# A header with a byte order mark, CRLF and no last line end; one that is read twice; two that
# include each other; and includes that are none.
mkdir 'in clude' near
printf '\xef\xbb\xbf#pragma once\r\ntypedef struct { int x; } once; // \x5c' >'in clude/once.h'
printf '#ifndef A\n#define A\n#include "b.h"\ntypedef short narrow;\n#endif\n' >near/a.h
printf '#ifndef B\n#define B\n#include "a.h"\n#endif\n' >near/b.h
cat >main.h <<'END'
#include <mc/kernel.h>
#include <once.h>
#  include "in clude/once.h" /* a comment
that goes on */
/*
#include "broken.h"
*/
#ifdef BREAK
#include "broken.h"
#include "nowhere.h"
#endif
#include "near/a.h"
MC_KERNEL void take(narrow value, MC_GLOBAL once *out) { out->x = value + sizeof(TEXT) + LAST; }
END
printf '\n\n#error in the header\n' >broken.h
includes=(-I 'in clude' -D 'TEXT="a \"b\\"' main.h)
compile -D LAST=0 -d out.d "${includes[@]}"
grep -qF "$(realpath .)/in\\ clude/once.h" out.d
refuses "main.h:13:" compile "${includes[@]}"
refuses "broken.h:3:" compile -D LAST=0 -D BREAK "${includes[@]}"
echo '#include "endless.h"' >endless.h
refuses "includes itself" compile endless.h

# The source needs none of its files, and each compiler gets its own options.
mc-compile -t source -D LAST=0 -X cuda=--no-such -o good.image "${includes[@]}"
mc-compile -t source -D LAST=0 -X native_cpu=--no-such -o bad.image "${includes[@]}"
rm -r 'in clude' near main.h
MC_ADAPTERS=native_cpu "$PERFORM" good.image load
refuses no-such env MC_ADAPTERS=native_cpu "$PERFORM" bad.image load
refuses no-such compile -X native_cpu=--no-such plain.h
refuses "add native_cpu:" bare native_cpu "$PERFORM" good.image load

# The default targets, with no NVRTC. The processor gets the widest vectors that it may use.
says "no code for cuda" env MC_NVRTC=/dev/null mc-compile -o default.image plain.h
for vectors in portable avx2 avx512; do
  log=$(bare native_cpu MC_LOG=info "MC_CPU_VECTORS=$vectors" "$PERFORM" default.image load 2>&1)
  [[ $log =~ use\ the\ ([a-z0-9]+)\ path && $log == *"loaded native_cpu:${BASH_REMATCH[1]} "* ]] ||
    fail "$log"
done

rehearsal() {
  echo "#include <mc/rehearse.h>
void $1(mc_queue *queue, size_t n, void *const *arrays) { $2; }" >calls.c
  "$CC" -shared -fPIC -I "$SOURCE_DIR/include" calls.c -o calls.so
  compile -a calls.so
}
refuses "does not define mc_rehearse" rehearsal other ''
refuses "calls no algorithm" rehearsal mc_rehearse ''
refuses "mc_top_k(" rehearsal mc_rehearse \
  'mc_top_k(queue, mc_ascending(MC_U8), arrays[0], 0, 0, n, 3, arrays[1], 0)'
refuses "<body>:1:" rehearsal mc_rehearse \
  'mc_sort(queue, mc_custom_order(mc_scalar(MC_U8), "return c;"), arrays[0], n)'
rehearsal mc_rehearse 'mc_sort_pairs(queue, mc_custom_order(mc_scalar(MC_U8), "return a < b;"),
  arrays[0], arrays[1], 1000, n)' # terabytes of scratch

if [[ -n $HAS_OPENCL ]]; then
  compile plain.h
  refuses "needs source among the image's targets" bare opencl "$PERFORM" out.image load
fi
[[ -n $DOUBLES ]] || exit 0

on_gpu() {
  bare cuda MC_LOG=info "MC_DOUBLES_ARCH=$1" "${@:2}" "$PERFORM" gpu.image load
}
refuses "CUDA's targets are" mc-compile -t cuda:90 -o gpu.image plain.h
refuses "compute_121 runs on it" mc-compile -t cuda:sm_130 -o gpu.image plain.h
refuses "MC_NVRTC" env MC_NVRTC=/dev/null mc-compile -t cuda -o gpu.image plain.h
mc-compile -t cuda:sm_80 -t cuda:sm_86 -t cuda:compute_86 -o gpu.image plain.h
says "loaded cuda:sm_80" on_gpu 80
says "loaded cuda:sm_86" on_gpu 89
says "loaded cuda:compute_86" on_gpu 120
refuses "add cuda:sm_75 to its targets (cuda:sm_80, cuda:sm_86, cuda:compute_86)" on_gpu 75
refuses "compute_86 does not load" on_gpu 90 MC_DOUBLES_DRIVER_VERSION=13000

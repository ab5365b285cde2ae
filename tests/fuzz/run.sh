#!/usr/bin/env bash
# run.sh PROGRAM [LIBFUZZER_OPTION...]: runs a fuzz_NAME from its seeds, which stay as they are.
# An input that fails is saved as fuzz_NAME-crash-... in the working directory.
set -euo pipefail

program=$1
shift
here=$(dirname "$(realpath "$0")")
name=${program##*fuzz_}
[[ ! -e $here/$name.dict ]] || set -- "-dict=$here/$name.dict" "$@"

TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
mkdir "$TMPDIR/corpus"

# The sanitizers of clang 14 cannot start at every address that a recent kernel may choose.
fixed=(setarch --addr-no-randomize)
"${fixed[@]}" true 2>/dev/null || fixed=()

"${fixed[@]}" "$program" -verbosity=0 -print_funcs=0 -print_final_stats=1 -reload=0 -max_len=2048 \
  -timeout=60 "-artifact_prefix=fuzz_$name-" "$@" "$TMPDIR/corpus" "$here/seeds/$name"

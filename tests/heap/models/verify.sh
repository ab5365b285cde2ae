#!/bin/sh
# Usage: verify.sh sound|faulty MODEL [-DNAME[=VALUE]]...
# Has spin explore every interleaving of a model. Succeeds if the search is complete and finds no
# error in a sound model, or if it finds a failed assertion in a faulty one.
set -eu
expected=$1
model=$(realpath "$2")
shift 2

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# A fault shows long before optimising would pay.
optimise=-O1
[ "$expected" = sound ] || optimise=-O0
"${SPIN:-spin}" "$@" -a "$model"
"${CC:-cc}" $optimise -w -DSAFETY -DNOFAIR -DMEMLIM=8000 -o pan pan.c
./pan -n -w22 -m100000 | tee report

if [ "$expected" = sound ]; then
    grep -q 'errors: 0$' report && ! grep -q -e 'not completed' -e 'too small' report
else
    grep -q 'assertion violated' report
fi

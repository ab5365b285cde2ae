#!/usr/bin/env bash
# manual.sh SOURCE_DIR COMPILER LOADER_DIR [asan] [valgrind]: the sessions of docs/debugging.md print
# what it shows.
set -euo pipefail
root=$1 compiler=$2 libraries=$3
excerpt() { "$root/scripts/excerpt.sh" "$root/docs/debugging.md" "$1"; }

# Hides what differs between runs and machines.
general() {
  sed -E 's/0x[0-9a-fA-F]+/ADDRESS/g; s/process [0-9]+/PROCESS/; s/^[0-9]+,[0-9:.]+,/THREAD,TIME,/
          s/ on .* \(native_cpu\)/ on DEVICE/'
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
excerpt program >steps.c
"$compiler" -g -I"$root/include" steps.c -L"$libraries" -Wl,-rpath,"$libraries" -lmc_loader -o steps

for session in validate leaks trace; do
  excerpt "$session" >shown
  sed -n 's/^\$ //p' shown | bash -e >printed 2>&1
  diff <(grep -v '^\$ ' shown | general) <(general <printed)
done

# A checker's report need only contain the lines shown.
excerpt overflow >overflow.c
cc() { command "$compiler" -I"$root/include" -L"$libraries" -Wl,-rpath,"$libraries" "$@"; }
for checker in "${@:4}"; do
  excerpt "$checker" >shown
  (export MC_POOL_MARKS='' && eval "$(sed -n 's/^\$ //p' shown)") 2>&1 | general >printed || true
  grep -v '^\$ ' shown | general | while IFS= read -r line; do
    grep -qF -- "$line" printed || { echo "$checker did not print: $line" && cat printed && exit 1; }
  done
done

# The first mistake of steps.c is in its kernel. Unlike gcc, clang links no sanitizer into that.
if clang -fsanitize=address -x c - -o probe <<<'int main(void) {}' 2>/dev/null; then
  sed 's/source, NULL/source, "-fsanitize=address"/' steps.c >sanitized.c
  compiler=clang cc -fsanitize=address sanitized.c -lmc_loader -o sanitized
  CC=clang MC_POOL_MARKS='' ASAN_OPTIONS=symbolize=0 ./sanitized >printed 2>&1 || true
  grep -q '^WRITE of size' printed || { cat printed && exit 1; }
fi

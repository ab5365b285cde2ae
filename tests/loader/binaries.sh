#!/usr/bin/env bash
# binaries.sh LOADER INCLUDE_DIR [ADAPTER...]: what the libraries export, need and weigh.
set -euo pipefail
export LC_ALL=C
loader=$1 include=$2
shift 2

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

exports() { nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort; }

declared=$(cat "$include"/mc/api/*.h | tr '\n' ' ' | grep -o 'MC_API [^#(;]*(' |
  grep -o 'mc_[a-z0-9_]*($' | sed 's/($/@@MC_0.1/' | sort)
difference=$(diff <(echo "$declared") <(exports "$loader")) ||
  fail "The headers (<) and the loader's exports (>) differ:" "$difference"

# Before glibc 2.34, libdl and libpthread were files of their own.
needed=$(readelf --dynamic "$loader" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
[[ $needed == *libc.so.6* ]] || fail "readelf shows no libc: $needed"
if grep -v -E '^(libc|libdl|libpthread|ld-linux[^.]*)\.so' <<<"$needed"; then
  fail "The loader needs more than libc."
fi

stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
strip -o "$stripped" "$loader"
size=$(stat -c %s "$stripped")
if [[ $(uname -m) == aarch64 ]]; then # where the linker pads the file for pages of 64 KiB
  size=$(size "$stripped" | awk 'NR == 2 { print $1 + $2 }')
fi
echo "The stripped loader has $size bytes."
((size <= 128 * 1024)) || fail "That is more than 128 KiB."

for library in "$loader" "$@"; do
  [[ $(readelf --dynamic "$library") == *NODELETE* ]] || fail "$library lacks -z nodelete."
done
for adapter in "$@"; do
  [[ $(exports "$adapter") == mc_adapter_table ]] || fail "$adapter exports:" "$(exports "$adapter")"
done

#!/usr/bin/env bash
# Fills carry/ with what scripts/gpu-check.sh needs on a machine without packages or network.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

usage() {
  cat <<'TEXT'
Usage: scripts/gpu-carry.sh [DATA_DIR]
Replaces carry/, which git ignores, with this machine's Criterion, and with the edge lists in
DATA_DIR/graphs and the allocation traces in DATA_DIR/traces. Copy it along with the source to a GPU
machine of the same processor type, whose C library is no older.
TEXT
}

case ${1-} in
-h | --help) usage && exit ;;
-*) usage >&2 && exit 2 ;;
esac
if (($# > 1)); then usage >&2 && exit 2; fi
if (($#)) && [[ ! -d $1/graphs && ! -d $1/traces ]]; then
  say "$1 has neither a graphs nor a traces folder."
  exit 1
fi

need_packages pkg-config:pkg-config libcriterion-dev
headers=$(pkg-config --variable=includedir criterion)
library=$(pkg-config --variable=libdir criterion)/libcriterion.so.3

# The old folder goes last, since DATA_DIR may be inside it.
new=$(mktemp -d)
trap 'rm -rf "$new"' EXIT
mkdir -p "$new"/carry/{include,lib,data}
cp -RL "$headers/criterion" "$new/carry/include"

# The C library's own parts must stay those of the machine that runs them.
ldd "$library" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv|anl)\.so/ { print $3 }' |
  xargs cp -L -t "$new/carry/lib" "$library"

for folder in graphs traces; do
  if (($#)) && [[ -d $1/$folder ]]; then
    cp -RL --no-preserve=mode "$1/$folder" "$new/carry/data"
  fi
done

rm -rf "$root/carry"
mv "$new/carry" "$root/carry"
say "$root/carry holds $(du -sh "$root/carry" | cut -f1)."

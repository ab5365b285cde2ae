#!/usr/bin/env bash
# reference.sh OUTDIR: writes the API reference as HTML, from the headers' comments.
# Fails if a public call, type or macro has no contract.
set -euo pipefail

if (($# != 1)) || [[ $1 == -* ]]; then
  echo "Usage: scripts/reference.sh OUTDIR" >&2
  exit 2
fi
mkdir -p "$1"
MC_REFERENCE_DIR=$(realpath "$1")
export MC_REFERENCE_DIR
cd "$(dirname "$(realpath "$0")")/../include"

if ! warnings=$(doxygen ../scripts/reference/Doxyfile 2>&1); then
  echo "$warnings" >&2
  exit 1
fi
# A type's contract covers its fields and member types.
if grep -v -E -e '^$' -e '\((variable|typedef)\) of (struct|class) .* is not documented' <<<"$warnings" >&2; then
  exit 1
fi
echo "The reference starts at $MC_REFERENCE_DIR/index.html"

#!/usr/bin/env bash
# Each piece of code in docs/integrations.md stands, whole, in the example that it is taken from.
set -euo pipefail
cd "$(dirname "$0")/../.."
for example in cxx/containers.cpp cxx/thrust.cu cxx/rmm.cpp particles/main.c; do
  shown=$(scripts/excerpt.sh docs/integrations.md "${example#*/}")
  if [[ $(<"examples/$example") != *"$shown"* ]]; then
    echo "docs/integrations.md shows code that is not in examples/$example."
    exit 1
  fi
done

#!/usr/bin/env bash
# cut_table.sh INCLUDE_DIR OUTPUT_DIR LAST_SLOT [LAST_SERVICE] copies the headers without the slots
# and the loader's services that follow those named. Both lists only grow, so what is left is an
# earlier version's.
set -euo pipefail
include=$1 output=$2 slot=$3 service=${4-}

mkdir -p "$output"
cp -R "$include/mc" "$output"
sed -i -E "/^ +(CALL|BACKEND)\($slot,/ { s/ \\\\$//; :next; n; s/^ +(CALL|BACKEND)\(.*//; b next }" \
  "$output/mc/slots.h"
[[ $service ]] || exit 0
sed -i "/(\*$service)(/,/^} mc_loader_services;/ { /(\*$service)(\|^}/!d }" "$output/mc/adapter.h"

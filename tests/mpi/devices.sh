#!/usr/bin/env bash
# devices.sh RANK_DEVICE: three ranks go round the simulated driver's two GPUs.
set -euo pipefail
ordinals=$(mpirun --oversubscribe -n 3 "$1" | sort | xargs)
echo "$ordinals"
[[ $ordinals == "0 0 1" ]]

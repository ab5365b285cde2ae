#!/usr/bin/env bash
# arguments.sh COMPILER...: MC_LAUNCH takes a pointer to a structure, and for the structure itself
# the compiler says what to do.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

compile() {
  "${@:2}" -fsyntax-only -Wall -Wextra -pedantic -Werror -I"$root/include" - 2>&1 <<TEXT
#include <mc/mc.h>
struct point { float x, y; };
mc_status start(mc_queue *queue, mc_kernel *kernel, struct point *p)
{
    return MC_LAUNCH(queue, kernel, 1, 1, p->x, $1);
}
TEXT
}

compile p "$@"
if message=$(compile '*p' "$@"); then exit 1; fi
grep -E 'only_by_pointer|structure by a pointer' <<<"$message"

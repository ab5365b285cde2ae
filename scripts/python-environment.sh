#!/usr/bin/env bash
# python-environment.sh PYTHON DIR REQUIREMENT... makes DIR a virtual environment, unless it is one,
# and installs there what it lacks.
set -euo pipefail
python=$1 dir=$2
shift 2
[[ -x $dir/bin/pip ]] || "$python" -m venv "$dir"
"$dir/bin/pip" install --quiet --no-compile "$@"

#!/usr/bin/env bash
# install.sh PYTHON NEIGHBOUR LOADER ADAPTER: runs the commands of docs/python.md outside the
# checkout, then the installed wheel beside a library that is linked to another loader.
set -euo pipefail
python=$1 neighbour=$2 loader=$3 adapter=$4
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

excerpt() { "$root/scripts/excerpt.sh" "$root/docs/python.md" "$1"; }

# A repository of the working tree. pip keeps the wheel of a commit, so it is built once.
mkdir repository
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null --ignore-failed-read -T - -c | tar -C repository -x
git -C repository init --quiet
git -C repository add --all
git -C repository -c user.name=test -c user.email= commit --quiet --no-gpg-sign --message test
URL=file://$scratch/repository@$(git -C repository rev-parse HEAD)

{ cat "$here/requirements.txt" && echo scikit-build-core==1.2.1; } >constraints.txt
export URL PIP_CONSTRAINT=$scratch/constraints.txt PIP_BUILD_CONSTRAINT=$scratch/constraints.txt
export PIP_CACHE_DIR=$scratch/pip PIP_QUIET=1
unset PIP_NO_CACHE_DIR PYTHONPATH
PATH=$(dirname "$python"):$PATH bash -euc "$(excerpt install)
  python -c 'import mc_runtime; mc_runtime.find_device(\"native_cpu\")'
  pip uninstall --yes mc-runtime
  $(excerpt wheel)"
rm -rf repository pip

test -f env/lib/python*/site-packages/mc_runtime/py.typed
excerpt example >example.py
env/bin/python example.py

mkdir -p bare full/mc-runtime
cp -L "$neighbour" "$loader" bare
cp -L "$neighbour" "$loader" full
cp -L "$adapter" full/mc-runtime
beside() { MC_ADAPTERS=native_cpu env/bin/python "$here/beside_neighbour.py" "$PWD/$1/${neighbour##*/}" "${@:2}"; }
for order in wheel-first neighbour-first; do
  for scope in local global; do
    beside full "$order" "$scope" works
    beside bare "$order" "$scope" has-no-adapters
  done
  LD_LIBRARY_PATH=$PWD/bare MC_ADAPTER_PATH=$PWD/full/mc-runtime beside bare "$order" global works
done

#!/usr/bin/env bash
# export.sh DIR copies the sources into DIR. It goes by their names, so that builds and earlier
# packages stay out with or without git.
set -euo pipefail
mkdir -p "$1"
target=$(realpath "$1")
cd "$(dirname "$(realpath "$0")")/../.."

tar --create --exclude=__pycache__ --exclude='*.deb' --exclude='*.rpm' --mode=go=rX \
  CMake{Lists.txt,Presets.json} LICENSE {README,CHANGELOG}.md pyproject.toml .clang-* \
  adapters bindings debian docs examples include loader scripts tests tools |
  tar --extract --no-same-owner --directory "$target"

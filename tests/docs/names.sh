#!/usr/bin/env bash
# Every mc_ or MC_ name that a page mentions still stands in the sources, and every script is there.
set -euo pipefail
cd "$(dirname "$0")/../.."
pages=(README.md docs/*.md examples/*/README.md)
sources=(CMakeLists.txt adapters bindings examples include loader scripts tests tools)

# Leaves out anchors, adapters' names, which are made up, and families, whose names end in _.
mentioned=$(grep -h -o -P '(?<![#\w])(?!mc_adapter_)(mc|MC)_\w*[[:alnum:]]\b' "${pages[@]}" | sort -u)
known=$(grep -r -I -h -o -E --exclude='*.md' '(mc|MC)_\w+' "${sources[@]}" | sort -u)
missing=$(comm -23 <(echo "$mentioned") <(echo "$known"))

while read -r script; do
  [[ -e $script ]] || missing+=" $script"
done < <(grep -h -o -E '\b(scripts|tests)/[[:alnum:]_/-]+\.(sh|py|cmake)' "${pages[@]}")

[[ -z $missing ]] || { echo "The pages mention what is not there: $missing" && exit 1; }

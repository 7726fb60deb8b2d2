#!/bin/sh
# Usage: seed.sh TARGET FOLDER CANCELSIM. Fills a fuzzer's corpus from the catalogue and the tests.
set -eu
target=$1 folder=$2 cancelsim=$3
mkdir -p "$folder"
find scenarios sim/tests -name '*.json' -o -name '*.py' | while read -r file; do
    seed=$folder/$(echo "$file" | tr / -)
    case $target:$file in
    engine:*.py) "$cancelsim" import "$file" 2>/dev/null | jq -c 'del(.sources, ..|.source?)' >"$seed" ;;
    engine:*.json | loader:*.json | lowering:*.py) cp "$file" "$seed" ;;
    esac || rm "$seed"
done

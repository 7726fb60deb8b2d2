#!/bin/sh
# Usage: layers.sh [ROOT]. Fails if a file under ROOT (by default sim) includes from a layer that
# comes after its own, if a folder is in no layer, or if two types have one name. The public header
# belongs to no layer.
set -eu
layers='base program frontend vm runtime check search store api export verify scan report cli'
cd "${1:-sim}"

# shellcheck disable=SC2016 # the dollars are awk's
find . \( -path ./tests -o -path ./bench \) -prune -o \( -name '*.[ch]' -o -name '*.def' \) -print |
    sort | xargs awk -v layers="$layers" -v root="${1:-sim}" '
    function complain(text) {
        printf "%s/%s:%d: error: %s\n", root, substr(FILENAME, 3), FNR, text
        failed = 1
    }
    BEGIN { for (i = split(layers, names); i > 0; i--) rank[names[i]] = i }
    FNR == 1 {
        split(FILENAME, parts, "/"); own = parts[2]
        if (!(own in rank)) complain(own " is in no layer")
    }
    own in rank && /^[ \t]*#[ \t]*include/ && split($0, quoted, /["<>]/) > 1 {
        split(quoted[2], parts, "/"); other = parts[1]
        if (quoted[2] ~ /\.\./ || other == "tests" || other == "bench" ||
            (other in rank && rank[other] > rank[own]))
            complain(own " may not include " quoted[2])
    }
    /^(} |typedef [^{(]*[ *])[A-Z][A-Za-z0-9]*;/ && !/^typedef (struct|union) / {
        type = $0; sub(/;.*/, "", type); sub(/.*[ *]/, "", type)
        if (type in defined) complain(type " is a type of " defined[type] " already")
        defined[type] = substr(FILENAME, 3)
    }
    END { exit failed }'

#!/bin/sh
# Usage: embed.sh NAME < FILE. Writes the C that defines what EMBEDDED(NAME) declares.
set -eu
symbol=embedded_$(printf %s "$1" | tr -c 'A-Za-z0-9' _)
echo '#include <stddef.h>'
echo "const char ${symbol}[] = {"
od -An -v -tx1 | sed "s/ \(..\)/'\\\\x\1',/g"
echo '0};'
echo "const size_t ${symbol}_size = sizeof $symbol - 1;"

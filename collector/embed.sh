#!/usr/bin/env bash
# Usage: embed.sh NAME FILE...
# Prints C that defines NAME, one of the tables in collector/embedded.h.
set -euo pipefail

name=$1
shift

echo '#include "collector/embedded.h"'
echo "const struct embedded_file ${name}[] = {"
for file in "$@"; do
    echo "{ \"${file##*/}\", $(wc -c <"$file"),"
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    echo '},'
done
echo '{ 0 } };'

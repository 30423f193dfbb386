#!/usr/bin/env bash
# Usage: embed.sh NAME FILE...
# Prints C that defines NAME, a table of the files as core/base/embedded.h describes it.
set -euo pipefail

name=$1
shift

echo '#include "core/base/embedded.h"'
echo "const struct embedded_file ${name}[] = {"
for file in "$@"; do
    echo "{ \"${file##*/}\", $(wc -c <"$file"),"
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    echo '},'
done
echo '{ 0 } };'

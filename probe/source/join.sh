#!/usr/bin/env bash
# Usage: join.sh FILE. Prints a file of this folder with the parts that it includes, each once.
set -euo pipefail
cd "$(dirname "$0")"

echo "/* Made from probe/source by \`make format\`; edit the files there. */"
awk -v first="$1" '
    function join(file,    line, quoted) {
        while ((getline line <file) > 0) {
            if (line !~ /^#include "/) {
                print line
                continue
            }
            split(line, quoted, "\"")
            if (seen[quoted[2]]++)
                continue
            if (sub(/^\.\.\//, "", quoted[2])) {
                print "#include \"" quoted[2] "\""
            } else {
                join(quoted[2])
                print ""
            }
        }
    }
    BEGIN { join(first) }' | cat -s

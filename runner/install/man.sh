#!/usr/bin/env bash
# Usage: man.sh FOLDER VERSION
# Writes a manual page for each program and command, from what --help prints.
set -euo pipefail

# page NAME SUMMARY COMMAND...
page() {
    {
        printf '.TH %s 1 "" "framegate %s"\n.SH NAME\n%s \\- %s\n' "${1^^}" "$version" "$1" "$2"
        printf '.SH DESCRIPTION\n.nf\n'
        "${@:3}" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/"
        printf '.fi\n.SH SEE ALSO\nThe manual, in share/doc/framegate.\n'
    } | install -D -m 644 /dev/stdin "$folder/$1.1"
}

folder=$1 version=$2
page framegate "fail a pull request that makes frames slower" build/framegate
page framegate-collector "store runs and serve the dashboard" build/framegate-collector

# pages [COMMAND] writes those of the commands within one.
pages() {
    build/framegate "$@" --help | sed -n '/^commands:/,/^$/s/^  \([a-z]*\)  */\1 /p' |
        while read -r command summary; do
            page "framegate-${1:+$1-}$command" "${summary,}" build/framegate "$@" "$command"
            pages "$@" "$command"
        done
}
pages

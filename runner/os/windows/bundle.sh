#!/usr/bin/env bash
# Usage: bundle.sh PROGRAM FOLDER...
# Copies beside PROGRAM the DLLs that it needs, directly or not, and that one of the folders holds.
set -euo pipefail

bundle() {
    local name found
    for name in $(x86_64-w64-mingw32-objdump -p "$1" | sed -n 's/.*DLL Name: //p'); do
        # The Universal C Runtime is part of Windows.
        [[ $name != api-ms-* && ! -e $destination/$name ]] || continue
        found=$(find "${folders[@]}" -maxdepth 1 -iname "$name" -print -quit)
        if [ -n "$found" ]; then
            cp "$found" "$destination/$name"
            bundle "$found"
        fi
    done
}

destination=$(dirname "$1")
folders=("${@:2}")
bundle "$1"

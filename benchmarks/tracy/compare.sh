#!/usr/bin/env bash
# The CPU time of a zone, with one source built against Tracy and against the stand-ins.
# TRACY_INCLUDE and TRACY_LIBRARY are Tracy's public/ and its client, built with TRACY_ONLY_LOCALHOST
# and TRACY_NO_BROADCAST. TRACY_CAPTURE is its tracy-capture, whose own time is not counted.
set -euo pipefail

if [ -z "${TRACY_INCLUDE:-}" ] || [ -z "${TRACY_LIBRARY:-}" ] || [ -z "${TRACY_CAPTURE:-}" ]; then
    echo "Skipped: set TRACY_INCLUDE, TRACY_LIBRARY and TRACY_CAPTURE"
    exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TRACY_PORT=18086
met=true

median() {
    sort -n "$1" | sed -n 3p
}

for macros in CPP_ZONES C_ZONES; do
    compile=(c++ -O2 -DTRACY_ENABLE "-D$macros" benchmarks/tracy/zones.cpp -pthread)
    "${compile[@]}" -I"$TRACY_INCLUDE" "$TRACY_LIBRARY" -ldl -o "$work/theirs"
    "${compile[@]}" -Iprobe/compat build/libframegate.a -o "$work/ours"
    rm -f "$work"/*.ns
    for _ in 1 2 3 4 5; do
        timeout 60 "$work/theirs" >>"$work/theirs.ns" &
        timeout 60 "$TRACY_CAPTURE" -a 127.0.0.1 -p "$TRACY_PORT" -f -o "$work/zones.tracy" >/dev/null
        wait $!
        rm -f "$work/zones.fgraw"
        FRAMEGATE_STREAM=$work/zones.fgraw "$work/ours" >>"$work/ours.ns"
    done
    awk -v name="$macros" -v theirs="$(median "$work/theirs.ns")" -v ours="$(median "$work/ours.ns")" 'BEGIN {
        printf "%-10s Tracy %5.1f ns   framegate %5.1f ns   %.2fx (target 0.5x)\n", name, theirs, ours, ours / theirs
        exit ours > theirs / 2
    }' || met=false
done
$met

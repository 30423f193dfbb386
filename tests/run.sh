#!/usr/bin/env bash
# Usage: run.sh test|slow|bare [WORD]
# Runs the suites named *.test.mjs, with the unit tests, or those of the other kind, and adds them up.
# WORD keeps those whose name holds it.
set -uo pipefail
cd "$(dirname "$0")/.." || exit 2

kind=$1
only=${2:-}
log=$(mktemp)
trap 'rm -f "$log"' EXIT
broken=0

if [ "$kind" = test ]; then
    printf '0\n1\n' | xargs -P 2 -n 1 build/sanitized/unit-tests "$only" | tee -a "$log" || broken=1
fi

# Usage: run_suites CONCURRENCY TESTS_FOR_FIND...
run_suites() {
    local suites
    mapfile -t suites < <(find tests -name "*.$kind.mjs" -path "*$only*" "${@:2}" | sort)
    [ ${#suites[@]} -gt 0 ] || return 0
    node --test "--test-concurrency=$1" \
        --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=tap --test-reporter-destination="$log.tap" "${suites[@]}" || broken=1
    grep -E '^# (pass|fail|cancelled|skipped) |^ *not ok ' "$log.tap" >>"$log"
    rm -f "$log.tap"
}

# Suites that time no program spend much of their own time waiting, so more of them run at once.
untimed=('(' -path '*/collector/*' -o -path '*/dashboard/*' -o -path '*/symbols/*' ')')
run_suites 5 "${untimed[@]}"
run_suites 2 '!' "${untimed[@]}"

awk -v broken="$broken" '
    sub(/^ *not ok [0-9]+ - /, "FAILED ") || $1 == "FAILED" { print }
    $1 == "#" && $2 == "pass" { passed += $3 }
    $1 == "#" && ($2 == "fail" || $2 == "cancelled") { failed += $3 }
    $1 == "#" && $2 == "skipped" { skipped += $3 }
    END {
        if (broken && !failed)
            failed = 1
        if (skipped)
            print skipped " skipped"
        printf "%d passed, %d failed\n", passed, failed
        exit failed || !passed
    }' "$log"

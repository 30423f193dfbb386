#!/usr/bin/env bash
# A project's life in three minutes: the example scene gets a git repository, a history on its main
# branch, two pull requests and a table of builds, all measured for real. `make demo` runs this.
set -euo pipefail

top=$PWD
work=$(mktemp -d)
collector=
readonly COMMITS=8 SLOW_COMMIT=5

clean_up() {
    if [ -n "$collector" ]; then
        kill "$collector" 2>/dev/null || true
        wait "$collector" || true
    fi
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

heading() {
    printf '\n== %s\n\n' "$*"
}

give_up() {
    echo "demo: $*" >&2
    exit 1
}

# The demo is no CI job and no part of your repository, wherever it runs: it gets none of the
# variables that would say so.
isolated() {
    env -i PATH="$PATH" HOME="$work" TERM="${TERM:-}" NO_COLOR="${NO_COLOR:-}" CC=gcc \
        SCENE_FLAGS="$SCENE_FLAGS" FRAMEGATE_LOCK="${FRAMEGATE_LOCK:-}" \
        FRAMEGATE_PROJECT=demo FRAMEGATE_URL="$url" FRAMEGATE_TOKEN="$token" "$@"
}

framegate() {
    isolated "$top/build/framegate" "$@"
}

git() {
    isolated git -c user.name=demo -c user.email=demo@example.invalid "$@"
}

start_collector() {
    chmod 711 "$work" # under root, PostgreSQL runs as another user
    env -u FRAMEGATE_ADMIN_TOKEN "$top/build/framegate-collector" --listen 127.0.0.1:0 \
        --data "$work/data" >"$work/collector.log" 2>&1 &
    collector=$!
    until url=$(sed -n 's/^Listening on //p' "$work/collector.log" | grep .); do
        kill -0 "$collector" 2>/dev/null || give_up "$(cat "$work/collector.log")"
        sleep 0.1
    done
    token=$(cat "$work/data/admin-token")
}

make_repository() {
    mkdir -p "$work/game/benchmarks" "$work/game/probe"
    cd "$work/game"
    cp "$top"/benchmarks/demo/game/* .
    cp -r "$top/benchmarks/scene" benchmarks
    cp "$top"/probe/framegate.[ch] probe
    echo build/ >.gitignore
    git init -q -b main
}

commit() {
    git add -A
    git commit -q -m "$1"
}

# replace FILE OLD NEW
replace() {
    local file=benchmarks/scene/$1 text
    text=$(cat "$file")
    [[ $text == *"$2"* ]] || give_up "$file no longer has: $2"
    printf '%s\n' "${text/"$2"/"$3"}" >"$file"
}

record_history() {
    commit "Start the game"
    for number in $(seq "$COMMITS"); do
        local subject="Write chapter $number of the story"
        if [ "$number" -eq "$SLOW_COMMIT" ]; then
            subject="Let every car cast more rays"
            replace world/traffic.c 'int rays = 1 +' 'int rays = 5 +'
        else
            echo "Chapter $number" >>story.txt
        fi
        commit "$subject"
    done
    framegate backfill "HEAD~$COMMITS..HEAD" --benchmark city --max-time 20
}

# pull_request NUMBER SUBJECT FILE OLD NEW; returns the exit code of `framegate ci`.
pull_request() {
    git switch -q -c "change-$1" main
    replace "$3" "$4" "$5"
    commit "$2"
    git diff --unified=0 main | grep '^[-+] '
    echo
    framegate ci --pull-request "$1" --benchmark city
}

heading "Starting a collector with a private PostgreSQL"
start_collector
echo "  $url"
make_repository

heading "Measuring $COMMITS commits of the main branch, each against the first"
record_history

heading "Pull request 1 is harmless"
pull_request 1 "Keep the camera still before time begins" world/world.c \
    'move_camera(&world->camera, seconds);' 'move_camera(&world->camera, fmaxf(seconds, 0));' ||
    give_up "the harmless change did not get through"

heading "Pull request 2 searches further for collisions, which costs about 5% of a frame"
status=0
pull_request 2 "Widen the search for collisions" world/world.c \
    'regress.broadphase);' 'regress.broadphase + 2.0f);' || status=$?
[ "$status" -eq 1 ] || give_up "expected exit code 1 for the regression, and got $status"

heading "Would link-time or profile-guided optimisation help?"
git switch -q main
framegate builds --pairs 6

heading "The dashboard is at $url/#token=$token"
if [ -t 1 ]; then
    echo "Ctrl-C stops the collector and removes the demo's data."
    trap 'exit 0' INT
    wait "$collector"
else
    echo "This is not a terminal, so the collector stops now."
fi

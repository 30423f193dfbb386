#!/usr/bin/env bash
# The action's one step: runs `framegate $INPUT_COMMAND`. Unless the PATH has a framegate, it first
# builds the one that the action came with, and leaves it on the PATH of later steps.
set -euo pipefail

trouble() {
    echo "::error title=framegate::$1"
    exit 2
}

install_runner() {
    local source
    source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

    # The job's compiler and flags are meant for the game, which may be for another platform.
    echo "::group::Build framegate"
    "$source/.ci/install-packages" runner || trouble "framegate's packages could not be installed"
    env -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS \
        make -C "$source" -j"$(nproc)" build/framegate || trouble "framegate could not be built"
    echo "::endgroup::"

    echo "$source/build" >>"$GITHUB_PATH"
    PATH=$source/build:$PATH
}

# xargs reads quotes as a shell does, and runs nothing that it finds in them.
lines=$(xargs printf '%s\n' <<<"$INPUT_COMMAND") || trouble "the command has an unmatched quote"
mapfile -t words <<<"$lines"

command -v framegate >/dev/null || install_runner
exec framegate "${words[@]}"

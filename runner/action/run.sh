#!/usr/bin/env bash
# The action's one step: runs `framegate $INPUT_COMMAND`. It takes the framegate at $INPUT_PATH, or
# the one on the PATH, or on Linux builds the one that the action came with. Later steps find it on
# their PATH.
#
# On Windows this runs in Git Bash. That part uses no subshell and no here-string, since they hang
# under Wine, where it is tested.
set -euo pipefail

trouble() {
    echo "::error title=framegate::$1"
    exit 2
}

on_windows() {
    [ "${RUNNER_OS:-}" = Windows ]
}

# Sets `words`. Quotes group as in a shell, and nothing in them is run. On Windows a backslash
# belongs to a path; elsewhere it escapes the next character, unless it is in quotes.
split_command() {
    local rest=$1 word='' in_word='' quote='' character
    words=()
    while [ -n "$rest" ]; do
        character=${rest:0:1} rest=${rest:1}
        if [ -n "$quote" ]; then
            if [ "$character" = "$quote" ]; then quote=''; else word+=$character; fi
        elif [[ $character == [\"\'] ]]; then
            quote=$character in_word=yes
        elif [[ $character == [[:space:]] ]]; then
            [ -z "$in_word" ] || words+=("$word")
            word='' in_word=''
        elif [ "$character" = "\\" ] && ! on_windows; then
            word+=${rest:0:1} rest=${rest:1} in_word=yes
        else
            word+=$character in_word=yes
        fi
    done
    [ -z "$quote" ] || trouble "the command has an unmatched quote"
    [ -z "$in_word" ] || words+=("$word")
}

# Sets `program` to the given file, or to the framegate in the given folder.
take_given_runner() {
    local given=$1 workspace=${GITHUB_WORKSPACE:-.} name=framegate
    if on_windows; then
        given=${given//\\//} workspace=${workspace//\\//} name=framegate.exe
    fi
    [[ $given == /* || $given == ?:/* ]] || given=$workspace/$given
    [ ! -d "$given" ] || given=$given/$name
    [ -f "$given" ] || trouble "the input \"path\" leads to $given, which does not exist"
    [ -x "$given" ] || trouble "$given may not be executed. An artifact loses that permission, and chmod +x restores it"
    program=$given
    if on_windows; then given=${given//\//\\}; fi
    echo "${given%[/\\]*}" >>"$GITHUB_PATH"
}

build_runner() {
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

find_runner() {
    if [ -n "${INPUT_PATH:-}" ]; then
        take_given_runner "$INPUT_PATH"
    elif on_windows; then
        program=framegate.exe
        command -v "$program" >/dev/null ||
            trouble "there is no framegate.exe on the PATH, and it cannot be built on Windows. Run \`make windows\` on Linux, bring the whole folder build/windows/framegate here, and name it in the input \"path\""
    else
        program=framegate
        command -v "$program" >/dev/null || build_runner
    fi
}

# Git Bash rewrites an argument such as /O2 as if it were a path. The variable that prevents this
# reaches the game's build too, whose scripts may count on the rewriting, so it names only our words.
keep_words_as_written() {
    local word
    for word in "${words[@]}"; do
        if [[ $word == */* && $word != \;* ]]; then
            export MSYS2_ARG_CONV_EXCL=${MSYS2_ARG_CONV_EXCL:+$MSYS2_ARG_CONV_EXCL;}${word%%;*}
        fi
    done
}

# Git Bash puts its own tools first, where its link.exe would hide Microsoft's from the game's build.
put_git_tools_last() {
    local folder rest=$PATH: first='' last=''
    while [ -n "$rest" ]; do
        folder=${rest%%:*} rest=${rest#*:}
        case $folder in
        /usr/bin | /bin | /mingw64/bin) last+=:$folder ;;
        *) first+=:$folder ;;
        esac
    done
    PATH=$first$last
    PATH=${PATH#:}
}

split_command "$INPUT_COMMAND"
find_runner
if on_windows; then
    keep_words_as_written
    put_git_tools_last
fi
exec "$program" "${words[@]}"

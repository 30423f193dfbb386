# Completion for bash. It asks `framegate help`, so it is never out of date.
# shellcheck disable=SC2207 # commands and options hold no spaces
_framegate() {
    local word=${COMP_WORDS[COMP_CWORD]} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}") help choices
    help=$(framegate help "${before[@]}" 2>/dev/null)
    if [[ $word != -* ]]; then
        choices=$(sed -n '/^commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
    elif [[ " ${before[*]} " != *" -- "* ]]; then
        choices=$(grep -o '^  --[a-z-]*' <<<"$help")
    fi
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _framegate framegate

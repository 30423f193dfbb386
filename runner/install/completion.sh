# Completion for bash, and for zsh after `autoload bashcompinit && bashcompinit`. It asks --help, so
# it is never out of date.
# shellcheck shell=bash disable=SC2207 # commands and options hold no spaces
_framegate() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    if [ "$COMP_CWORD" -eq 1 ]; then
        choices=$(framegate --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')
    elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
        choices=$(framegate "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o '^  --[a-z-]*')
    fi
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _framegate framegate

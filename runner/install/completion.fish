# Completion for fish. It asks `framegate help`, so it is never out of date.
function __framegate_choices
    set -l before (commandline -opc)[2..]
    set -l help (framegate help $before 2>/dev/null)
    if not string match -q -- '-*' (commandline -ct)
        printf '%s\n' $help | sed -n '/^commands:/,/^$/s/^  \([a-z]*\)  */\1\t/p'
    else if not contains -- -- $before
        printf '%s\n' $help | sed -n 's/^  \(--[a-z-]*\).*/\1/p'
    end
end
complete -c framegate -a '(__framegate_choices)'
complete -c framegate -f -n 'string length -q (__framegate_choices)'

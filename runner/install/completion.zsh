#compdef framegate
# Completion for zsh. It asks `framegate help`, so it is never out of date.
local -a before=("${(@)words[2,CURRENT-1]}") choices
local help=$(framegate help "${before[@]}" 2>/dev/null)
if [[ $PREFIX != -* ]]; then
    choices=(${(f)"$(sed -n '/^commands:/,/^$/s/^  \([a-z]*\)  */\1:/p' <<<$help)"})
elif (( ! ${before[(Ie)--]} )); then
    choices=(${(f)"$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<$help)"})
fi
_describe framegate choices || _files

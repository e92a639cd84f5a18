#compdef eigenscope
# The program itself says what fits. Where it says nothing, a file's name does.

local -a candidates
candidates=(${(f)"$(${~words[1]} complete -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (($#candidates)); then
    candidates=(${${candidates%$'\t'}/$'\t'/:})
    _describe eigenscope candidates
else
    _files
fi

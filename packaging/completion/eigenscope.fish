# The program itself says what fits. Where it says nothing, a file's name does.

function __eigenscope_candidates
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -l candidates ($program complete -- $words[2..] "$word" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$word"
    end
end

complete --command eigenscope --no-files --arguments '(__eigenscope_candidates)'

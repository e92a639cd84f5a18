# shellcheck shell=bash
# The program itself says what fits. Where it says nothing, bash completes a file's name.

_eigenscope() {
    local word words=()
    # bash makes three words of --on=slurm.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        [[ $word == = ]] || words+=("$word")
    done
    [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete -- "${words[@]}" 2>/dev/null | cut -f1)
}

complete -o default -F _eigenscope eigenscope

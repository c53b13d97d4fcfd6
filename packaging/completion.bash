# shellcheck shell=bash
# Completion for tarry, tau_exec and pprof. Commands and options come from --help.

_tarry_options() {
    "$@" --help 2> /dev/null | sed -n 's/^  \(-.*\)/\1/p' | sed 's/  .*//' | grep -oE -- '(^| )--?[A-Za-z][-_A-Za-z0-9]*'
}

_tarry_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

# With nothing offered, bash completes the names of files.
_tarry() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} command=() i
    COMPREPLY=()
    if [[ ${program##*/} == tarry ]]; then
        if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
            _tarry_offer -W "$("$program" --help 2> /dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
            return
        fi
        ((COMP_CWORD == 1)) || command=("${COMP_WORDS[1]}")
    fi
    local previous=${COMP_WORDS[COMP_CWORD - 1]}
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $word == -* ]]; then
        _tarry_offer -W "$(_tarry_options "$program" "${command[@]}")"
    elif [[ ${command[*]} == export && $previous == --format ]]; then
        _tarry_offer -W "$("$program" export --help 2> /dev/null | sed -n 's/^    \([-a-z0-9]*\): .*/\1/p')"
    elif [[ (${command[*]} == run || ${program##*/} == tau_exec) && $word && $word != */* ]]; then
        for ((i = 1 + ${#command[@]}; i < COMP_CWORD; i++)); do
            [[ ${COMP_WORDS[i]} == -* ]] || return 0
        done
        _tarry_offer -c
    fi
}

complete -o default -F _tarry tarry tau_exec pprof

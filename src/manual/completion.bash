# Completion for rj-router. The build appends _rj_router_describe, from the commands' descriptors.
# shellcheck shell=bash

_rj_router_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Readline lists the files itself, since only it knows how the word is quoted.
_rj_router_paths() {
    case $1 in
    file) compopt -o default ;;
    directory) compopt -o dirnames ;;
    esac
}

_rj_router() {
    local commands operands=none verbs='' current=$2 word awaited='' ended='' operand_seen=''
    local -A options=()
    COMPREPLY=()
    _rj_router_describe "${COMP_WORDS[1]}"

    if ((COMP_CWORD == 1)); then
        _rj_router_words "$commands help --help --version" "$current"
        return
    elif ((COMP_CWORD == 2)) && [[ ${COMP_WORDS[1]} == help ]]; then
        _rj_router_words "$commands" "$current"
        return
    fi

    # Bash splits --config=FILE into three words.
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        if [[ $awaited ]]; then
            [[ $word == = ]] || awaited=
        elif [[ $ended || $word != -?* ]]; then
            operand_seen=yes
        elif [[ $word == -- ]]; then
            ended=yes
        elif [[ ${options[$word]:-flag} != flag ]]; then
            awaited=${options[$word]}
        fi
    done

    if [[ $awaited ]]; then
        _rj_router_paths "$awaited"
    elif [[ ! $ended && $current == -* ]]; then
        _rj_router_words "${!options[*]}" "$current"
    elif [[ $verbs && ! $operand_seen ]]; then
        _rj_router_words "$verbs" "$current"
    else
        _rj_router_paths "$operands"
    fi
}

complete -F _rj_router rj-router

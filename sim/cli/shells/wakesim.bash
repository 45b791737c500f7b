# shellcheck shell=bash
# Completion for bash. `wakesim complete` knows the commands, flags and values.
_wakesim() {
    local words=() piece glue='' line
    # bash splits NAME=VALUE and EXECUTOR:NAME into three words.
    for piece in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        if [[ ${#words[@]} -gt 0 && ($piece == [=:] || (-n $glue && -n $piece)) ]]; then
            words[-1]+=$piece
        else
            words+=("$piece")
        fi
        [[ $piece == [=:] ]] && glue=yes || glue=''
    done
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
        :files)
            if ((${#COMPREPLY[@]})); then
                compopt -o filenames 2>/dev/null
                mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
            else
                compopt -o default 2>/dev/null
            fi
            ;;
        :folders) compopt -o dirnames 2>/dev/null ;;
        *) COMPREPLY+=("${line%%$'\t'*}") ;;
        esac
    done < <("${1/#\~\//$HOME/}" complete -- "${words[@]}" 2>/dev/null)
    return 0
}
complete -F _wakesim wakesim

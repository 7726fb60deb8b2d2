# Bash completion for cancelsim. It reads the program's own help, so it lists nothing itself.

_cancelsim_commands() {
    "$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_cancelsim_options() {
    "$1" "$2" --help 2>/dev/null | sed -nE '/Options:$/,/^$/s/^  (-., )?(--[a-z-]+).*/\2/p'
}

# The help of an option with fixed values begins with them: "table, csv or json".
_cancelsim_values() {
    if [[ $3 == --runtime ]]; then
        "$1" --version | awk 'NR > 1 {print $1} END {print "cpython all"}'
    else
        "$1" "$2" --help 2>/dev/null | sed 's/ ([^)]*)//' |
            sed -nE "s/^  (-., )?$3=\\S+ +(([a-z]+,? )+)or ([a-z]+).*/\\2\\4/p" | tr -d ,
    fi
}

_cancelsim() {
    local program=$1 word=$2 before=$3 command=${COMP_WORDS[1]} words=
    # Bash splits --option=value into three words.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words="$(_cancelsim_commands "$program") --help --version"
    elif [[ $word == -* ]]; then
        words=$(_cancelsim_options "$program" "$command")
    elif [[ $before =~ ^--[a-z-]+$ ]]; then
        words=$(_cancelsim_values "$program" "$command" "$before")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _cancelsim cancelsim

# Completion for fish. `wakesim complete` knows the commands, flags and values.
function __wakesim_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l flag (string match -r -- '^--[^=]*=' "$typed")
    set -l value (string replace -r -- '^--[^=]*=' '' "$typed")
    set -l program (string replace -r -- '^~/' "$HOME/" $words[1])
    for line in ($program complete -- $words[2..] "$typed" 2>/dev/null)
        switch $line
            case :files
                __fish_complete_path "$value"
            case :folders
                __fish_complete_directories "$value"
            case '*'
                printf '%s\n' $line
        end
    end | string replace -r -- '^(?=.)' "$flag"
end
complete -c wakesim -f -a '(__wakesim_complete)'

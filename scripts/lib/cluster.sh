# shellcheck shell=bash disable=SC2034
# What the drivers for many machines share. They need nothing else from the checkout.

wakesim=${WAKESIM:-wakesim}

refuse() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 2
}

# read_campaign SHARDS OUT WORDS... [--- MERGE'S FLAGS]: shard I goes to OUT/I.
read_campaign() {
    shards=$1 out=$2 campaign=() folders=()
    [[ $shards =~ ^[1-9][0-9]*$ ]] || refuse "'$shards' is not a number of shards"
    command -v "$wakesim" >/dev/null || refuse "cannot find $wakesim; set WAKESIM to its path"
    shift 2
    while (($#)) && [[ $1 != --- ]]; do
        campaign+=("$1")
        shift
    done
    merge_flags=("${@:2}")
    mkdir -p "$out"
    local i
    for ((i = 1; i <= shards; i++)); do
        folders+=("$out/$i")
        rm -f "$out/$i"/shard-*-of-*.json "$out/$i/log" # An old result must not stand in for a lost one.
    done
}

merge_shards() {
    local folder
    for folder in "${folders[@]}"; do
        compgen -G "$folder/shard-*-of-*.json" >/dev/null || [[ ! -f $folder/log ]] ||
            tail -v -n 5 "$folder/log" >&2
    done
    "$wakesim" merge "${merge_flags[@]}" -- "${folders[@]}"
}

# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# W3 through `explore`, with the race check on and a choice at every synchronisation step, beside
# its peers. Then how many schedules the classic hard programs take.

need_packages g++ relacy-dev
build_peer shuttle
build_peer loom
quietly g++ -O2 -DNDEBUG "$inputs/w3-relacy.cpp" -o "$scratch/relacy" || die "could not build Relacy"
quietly "$build/wakesim" build "$inputs/w3.c" --out "$scratch/w3.so"
quietly "$build/wakesim" build "$root/tests/programs/classics.c" --out "$scratch/classics.so"

explore() {
    "$build/wakesim" explore --json --out "$scratch/out" --jobs 1 "$@"
}

# w3 TOOL RUNS [FILE]: TOOL is a peer, or one of our strategies.
w3() {
    case $1 in
    relacy) "$scratch/relacy" "${@:2}" ;;
    shuttle) SCHEDULES=${3:-} peer shuttle w3 "$2" ;;
    loom) SCHEDULES=${3:-} peer loom "$2" ;;
    *) explore "$scratch/w3.so" --strategy "$1" --runs "$2" -- "${@:3}" ;;
    esac
}

# Schedules are counted apart from the timed runs, and among as many runs for each tool. Loom ends
# sooner, having covered its bound.
declare -A distinct
for tool in portfolio uniform relacy shuttle loom; do
    runs=$(w3 "$tool" 100000 "$scratch/$tool.txt" | jq -e .runs)
    distinct[$tool]=$(jq -n "$(sort -u "$scratch/$tool.txt" | wc -l) / $runs")
done

for pair in 'portfolio relacy' 'uniform relacy' 'portfolio shuttle' 'portfolio loom'; do
    read -r ours theirs <<<"$pair"
    ratio "W3, runs a second: $ours, $theirs" \
        'rate runs w3 "$ours" 500000' 'rate runs w3 "$theirs" 100000'
    ratio "W3, distinct schedules a second: $ours, $theirs" \
        'rate "runs * ${distinct[$ours]}" w3 "$ours" 500000' \
        'rate "runs * ${distinct[$theirs]}" w3 "$theirs" 100000'
done

# mean_schedules STRATEGY SHAPE THREADS: runs for each one that fails.
mean_schedules() {
    { explore "$scratch/classics.so" --strategy "$1" --runs 10000 -- "$2" "$3" || (($? == 1)); } |
        jq -r '([.findings[].count] | add) as $count
               | if $count then .runs / $count | round else "over \(.runs)" end'
}

printf '%-52s %12s %12s\n' 'Mean schedules to the bug' portfolio uniform
for shape in reorder two_stage check_then_act lock_order wrong_lock philosophers; do
    for threads in 3 10 100; do
        printf '%-52s %12s %12s\n' "$shape, $threads threads" \
            "$(mean_schedules portfolio "$shape" "$threads")" \
            "$(mean_schedules uniform "$shape" "$threads")"
    done
done

# shellcheck shell=bash disable=SC2016,SC2154
# CPU time to the first finding, blind and guided, from an empty corpus and with one job. It counts
# every process but those that shrink. Each of TRIALS trials (20) ends after CPU_MS (4000).
#
# That limit hides how slow blind search is. Its runs are independent, though, so its median follows
# from how often it meets the bug, in those trials and one campaign of LONG_CPU_MS (40000).

build_fuzzers
limit_ms=${CPU_MS:-4000}
methods=(blind mutation libfuzzer afl)
shallow=(front-requeue shared-flag 'fifo -o cancel=leak')
# The slips that blind search is slowest to find.
deep=(lending:{sinks_out_of_early_batch,postponed_lender_keeps_loan,recall_skips_batch}
    lending:{timer_lifts_borrower_out,second_loan_not_queued,longest_loan_not_queued}
    deep:{refill_stops_at_gap,drops_in_two_passes,late_promotion_needs_room,eviction_keeps_tail}
    lending:root_exit_forgets_loan deep:{late_spawn_lost_in_compaction,tick_drops_root}
    lending:destructor_packs_batch_short)

# Blind search gets a build that does not pay for coverage.
for executor in deep lending; do
    for kind in plain covered; do
        flags=(-D_GNU_SOURCE)
        [[ $kind == plain ]] || flags+=(-fsanitize-coverage=trace-pc)
        quietly "$build/wakesim" build "$root/tests/executors/instrumented/$executor.c" --plain \
            --out "$scratch/$executor-$kind.so" -- "${flags[@]}"
    done
done

# Adds the clock ticks of a process and all below it to $ticks.
count_ticks() {
    local stat=() children=() child
    { read -ra stat <"/proc/$1/stat" && read -ra children <"/proc/$1/task/$1/children"; } 2>/dev/null || true
    ((${#stat[@]})) || return 0
    ((ticks += stat[13] + stat[14] + stat[15] + stat[16])) || true
    for child in "${children[@]}"; do count_ticks "$child"; done
}

# within_limit ARGUMENTS...: runs wakesim, and interrupts it once it has had its CPU time.
within_limit() {
    local ticks=0 campaign
    "$build/wakesim" "$@" --jobs 1 --time 1h --json --out "$lane/out" >"$lane/result.json" &
    campaign=$!
    while [[ -d /proc/$campaign ]] && ((ticks * 1000 < limit_ms * ticks_a_second)); do
        read -rt 0.03 <>"$scratch/never" || true
        ticks=0
        count_ticks "$campaign"
    done
    kill "$campaign" 2>/dev/null || true
    wait "$campaign" || (($? == 1 || $? == 3)) || die "failed: wakesim $*"
    times >"$lane/times"
}

# trial BUG METHOD SEED: prints one JSON object.
trial() {
    local target command=(fuzz --engine "$2" --fail-fast) kind=covered limit_ms=$limit_ms
    [[ $2 != blind ]] || command=(check --fail-fast) kind=plain
    [[ $2 != long ]] || command=(check) kind=plain limit_ms=${LONG_CPU_MS:-40000}
    [[ $2 != mutation ]] || command=(fuzz --feedback none --fail-fast)
    read -ra target <<<"$1"
    [[ $1 != *:* ]] || target=("$scratch/${1%:*}-$kind.so" -o "with=${1#*:}")
    (within_limit "${command[@]}" "${target[@]}" --seed "$3")
    jq -c --arg bug "${1#*:}" --arg method "$2" --rawfile times "$lane/times" --argjson limit "$limit_ms" '
        ($times | split("\n")[1] | [scan("(\\d+)m([\\d.]+)s") | map(tonumber) | 60 * .[0] + .[1]] | add) as $cpu
        | ($cpu - .shrinking_cpu_seconds) as $seconds
        | {$bug, $method, $seconds, hits: ([.findings[].count] | add // 0),
           found: (.findings != [] and $seconds * 1000 <= $limit)}' "$lane/result.json"
}

ticks_a_second=$(getconf CLK_TCK)
mkfifo "$scratch/never"

# Each core takes every so many rounds.
work_in_lane() {
    local lane=$scratch/lane-$1 turn=0 round bug method
    mkdir "$lane"
    for ((round = 1; round <= ${TRIALS:-20}; round++)); do
        for bug in "${shallow[@]}" "${deep[@]}"; do
            for method in "${methods[@]}"; do
                ((round % cores != $1)) || trial "$bug" "$method" "$((round * 100000000))"
            done
        done
    done
    for bug in "${deep[@]}"; do
        ((turn++ % cores != $1)) || trial "$bug" long 1
    done
}

cores=$(nproc) lanes=()
for ((core = 0; core < cores; core++)); do
    work_in_lane "$core" >"$scratch/trials-$core.json" &
    lanes+=($!)
done
for process in "${lanes[@]}"; do wait "$process"; done
cat "$scratch"/trials-*.json >"$build/guidance.json"

echo "Median CPU seconds (trials that timed out), of ${TRIALS:-20} trials"
jq -rs --argjson limit "$limit_ms" -f "$root/scripts/bench.d/guidance.jq" "$build/guidance.json"

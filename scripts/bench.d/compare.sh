# shellcheck shell=bash disable=SC2016,SC2154
# What measuring costs: a comparison's polls a second, beside a campaign's on the same scenarios.

compare_rate() {
    rate polls "$build/wakesim" compare fifo fifo --json --jobs 1 --out "$scratch/out" "$@"
}

ratio 'Polls a second, generated: compare, check' \
    'compare_rate --workload generated --runs 100000' \
    'check_rate polls fifo --jobs 1 --runs 200000'
ratio 'Polls a second, W1: compare, check' \
    'compare_rate "$inputs/w1.wks" --runs 300000' \
    'check_rate polls fifo "$inputs/w1.wks" --jobs 1 --runs 600000'
ratio 'Polls a second, W2: compare, check' \
    'compare_rate "$inputs/w2.wks" --runs 500000' \
    'check_rate polls fifo "$inputs/w2.wks" --jobs 1 --runs 1000000'

start=$EPOCHREALTIME
"$build/wakesim" compare fifo front-requeue shared-flag busy-poll --out "$scratch/out" >/dev/null
figure 'Seconds to compare four built-ins' "$(jq -n "($EPOCHREALTIME - $start) * 100 | round / 100")"

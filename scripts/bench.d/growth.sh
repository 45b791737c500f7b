# shellcheck shell=bash disable=SC2016,SC2154
# Each command at one size and at ten times that: the CPU time and the peak memory of the best round.

# cost ARGUMENTS...: prints milliseconds and kilobytes. Findings are no failure here.
cost() {
    local round TIMEFORMAT='%3U %3S'
    for ((round = 0; round < 3; round++)); do
        { time /usr/bin/time -f %M -o "$scratch/peak" "$build/wakesim" "$@" >/dev/null 2>"$scratch/errors" ||
            (($? == 1)); } 2>"$scratch/seconds" || die "failed: $* $(<"$scratch/errors")"
        awk -v peak="$(tail -n 1 "$scratch/peak")" '{ print 1000 * ($1 + $2), peak }' "$scratch/seconds"
    done | sort -n | sed -n 1p
}

# grows LABEL SIZE 'PREPARATION' ARGUMENTS...: the preparation sees $n, and so does an argument's %n.
grows() {
    local n costs=''
    for n in "$2" $((10 * $2)); do
        eval "$3"
        local arguments=("${@:4}")
        costs+="$(cost "${arguments[@]//%n/$n}") "
    done
    awk -v label="$1 ($2)" '{ printf "%-44s %7.0f ms %7.0f ms %5.1fx %6.0f MB %6.0f MB %5.1fx\n", label,
                              $1, $3, $3 / ($1 ? $1 : 1), $2 / 1024, $4 / 1024, $4 / $2 }' <<<"$costs"
}

# lines FORMAT: a line for each number up to $n, which is given as both it and the next.
lines() {
    awk -v n="$n" -v format="$1\n" 'BEGIN { for (i = 1; i <= n; i++) printf format, i, i + 1, i }'
}

cd "$scratch" || exit
check=(check fifo s.wks --jobs 1 --runs 20)
chain='{ lines "task t%d; fire e%d; wait e%d"; } >s.wks'
grows 'check: tasks in the file' 10000 "$chain" "${check[@]}"
grows 'check: statements in a task' 50000 '{ echo "task a"; lines "yield; fire e%d"; } >s.wks' "${check[@]}"
grows 'check: a burst' 50000 'echo "task a; spawn b $n; task b; yield 2" >s.wks' "${check[@]}"
grows 'check: waiters for one event' 50000 'echo "task a; spawn b $n; yield; fire e; task b; wait e" >s.wks' "${check[@]}"
grows 'check: timers' 10000 'lines "task t%d; sleep %dus; sleep 1%dus" >s.wks' "${check[@]}"
grows 'check: outside actors' 2000 '{ echo "task a; fire e1"; lines "outside o%d; fire e%d; wait e%d"; } >s.wks' "${check[@]}"
grows 'check: outside actors that wait' 2000 '{ echo "task a; fire e1"; lines "outside o%d; wait e%d; fire e%d"; echo "outside o; fire e$((n + 1))"; } >s.wks' "${check[@]}"
grows 'check: outside steps' 10000 '{ lines "task t%d; wait e%d"; echo "outside o"; lines "fire e%d"; } >s.wks' "${check[@]}"
grows 'check: outside steps, under a root' 10000 '{ echo "root r; never"; lines "task t%d; wait e%d"; echo "outside o"; lines "fire e%d"; } >s.wks' "${check[@]}"
grows 'check: events in a select' 5000 '{ printf "task a; select"; lines " e%d" | tr -d "\n"; echo "; outside o"; lines "fire e%d"; } >s.wks' "${check[@]}"
grows 'check: runs' 20000 : check fifo --jobs 1 --runs %n
grows 'check: runs that fail' 10000 : check shared-flag -o clear=poll --jobs 1 --runs %n
grows 'check: worker threads' 4 : check work-stealing -o workers=%n --jobs 1 --runs 100

long='echo "task a; spawn b 8; task b; repeat $((n / 32)) { say \"{i}\"; yield }" >s.wks'
saved=$long'; "$build/wakesim" run fifo s.wks --save s.wkt >/dev/null'
grows 'run: events' 50000 "$long" run fifo s.wks
grows 'run --json: events' 50000 "$long" run fifo s.wks --json
grows 'run: tasks in the file' 5000 "$chain" run fifo s.wks
grows 'replay: events' 50000 "$saved" replay s.wkt
grows 'view --html: events' 50000 "$saved" view s.wkt --html s.html
grows 'view --chrome: events' 50000 "$saved" view s.wkt --chrome s.json
grows 'compare: runs' 200 : compare fifo lifo-slot --jobs 1 --runs %n
grows 'compare: a burst' 5000 'echo "task a; spawn b $n; task b; yield 2" >s.wks' compare fifo fifo s.wks --jobs 1 --runs 20
grows 'fuzz: runs' 10000 build_fuzzers fuzz fifo --jobs 1 --runs %n
grows 'merge: shards' 20 'rm -rf shards; for ((i = 1; i <= n; i++)); do
    "$build/wakesim" check fifo --runs 1000 --jobs 1 --shard "$i/$n" --out shards >/dev/null; done' merge shards

# The failure needs one statement in the middle of them all.
failure='lines "task t%d; yield 2; fire e%d; sleep 1ms; wait e%d; hold g" | sed "$((n / 2))s/hold g/cancel t$((n - 3))/" >s.wks
    echo "outside o; fire e1" >>s.wks'
grows 'shrinking: tasks of 5 statements' 200 "$failure" check fifo -o cancel=leak s.wks --jobs 1 --runs 20 --fail-fast

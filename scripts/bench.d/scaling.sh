# shellcheck shell=bash disable=SC2016,SC2154
# How a campaign on fifo grows with cores, runs and live tasks.

ratio 'Runs a second: two jobs, one job' \
    'check_rate runs fifo --jobs 2 --seed 1 --runs 1000000' \
    'check_rate runs fifo --jobs 1 --seed 1 --runs 1000000'

# Both sides make the same number of polls and spawns.
for tasks in 1000 100000; do
    printf 'task parent\n  spawn child %d\ntask child\n  yield 8\n' "$tasks" >"$scratch/$tasks.wks"
done
ratio 'Polls a second: among 1,000 tasks, among 100,000' \
    'check_rate polls fifo "$scratch/1000.wks" --jobs 1 --runs 5000' \
    'check_rate polls fifo "$scratch/100000.wks" --jobs 1 --runs 50'

# time reports the largest of the process and the workers that it waited for.
/usr/bin/time -f %M -o "$scratch/peak" \
    "$build/wakesim" check fifo --seed 1 --jobs 1 --runs 10000000 --out "$scratch/out" >/dev/null
figure 'Peak memory of a worker over 10 million runs, MB' "$(($(<"$scratch/peak") / 1024))"

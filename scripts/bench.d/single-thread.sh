# shellcheck shell=bash disable=SC2016,SC2154
# Campaigns on fifo, with every oracle and the hash on, beside Shuttle's random scheduler.

build_peer shuttle

ratio 'W1, runs a second: wakesim, Shuttle' \
    'check_rate runs fifo "$inputs/w1.wks" --jobs 1 --runs 1000000' \
    'rate runs peer shuttle w1 50000'
ratio 'W2, runs a second: wakesim, Shuttle' \
    'check_rate runs fifo "$inputs/w2.wks" --jobs 1 --runs 2000000' \
    'rate runs peer shuttle w2 100000'

# A run of W1 is 8 tasks, each polled 17 times.
ratio 'Polls a second: generated scenarios, Shuttle on W1' \
    'check_rate polls fifo --jobs 1 --seed 1 --runs 300000' \
    'rate "runs * 136" peer shuttle w1 50000'

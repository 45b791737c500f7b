/* The classic hard shapes of concurrency bug: `classics SHAPE THREADS`. Only atomics and mutexes
 * are used, so none has a data race, and each fails only under particular interleavings. */
#include "program.h"

static int thread_count;
static pthread_mutex_t locks[THREADS_MAX];

/* Starts the crowd first and the odd one out last, which is the hard order. */
static void crowd_and_one(void *(*member)(void *), void *(*odd_one)(void *)) {
    for (int i = 0; i < thread_count - 1; i++) start(member);
    start(odd_one);
    join_all();
}

static atomic_int first, second;

THREAD(write_both) {
    first = 1;
    second = -1;
}

THREAD(check_both) {
    assert((first == 0 && second == 0) || (first == 1 && second == -1));
}

/* Many writers of two variables, and one checker. */
SHAPE(reorder) {
    crowd_and_one(write_both, check_both);
}

static int stage_one, stage_two;

THREAD(write_in_stages) {
    LOCKED(&locks[0], stage_one = 1);
    LOCKED(&locks[1], stage_two = 2);
}

THREAD(read_in_stages) {
    int one = 0;
    int two = 0;
    LOCKED(&locks[0], one = stage_one);
    if (!one) return;
    LOCKED(&locks[1], two = stage_two);
    assert(two == one + 1);
}

/* Two variables that belong together, under a lock each. */
SHAPE(two_stage) {
    crowd_and_one(write_in_stages, read_in_stages);
}

static int balance, visits;

THREAD(visit) {
    for (int i = 0; i < 3; i++) LOCKED(&locks[0], visits++);
}

THREAD(withdraw) {
    bool covered = false;
    LOCKED(&locks[0], covered = balance >= 10);
    if (covered) LOCKED(&locks[0], balance -= 10);
}

/* The two who act are the first and the last of a crowd that uses the same lock. */
SHAPE(check_then_act) {
    balance = 10;
    start(withdraw);
    thread_count--;
    crowd_and_one(visit, withdraw);
    assert(balance >= 0);
}

THREAD(lock_upwards) {
    LOCKED(&locks[0], LOCKED(&locks[1], visits++));
}

THREAD(lock_downwards) {
    LOCKED(&locks[1], LOCKED(&locks[0], visits++));
}

SHAPE(lock_order) {
    crowd_and_one(lock_upwards, lock_downwards);
}

static atomic_int seats;

THREAD(dine) {
    int seat = seats++;
    LOCKED(&locks[seat], LOCKED(&locks[(seat + 1) % thread_count], (void)0));
}

/* Every one of them must hold a fork before any takes a second. */
SHAPE(philosophers) {
    crowd_and_one(dine, dine);
}

THREAD(add_under_other_lock) {
    LOCKED(&locks[1], first++);
}

THREAD(add_and_check) {
    pthread_mutex_lock(&locks[0]);
    int before = first++;
    assert(first == before + 1);
    pthread_mutex_unlock(&locks[0]);
}

SHAPE(wrong_lock) {
    crowd_and_one(add_under_other_lock, add_and_check);
}

int main(int count, char **arguments) {
    assert(count == 3);
    thread_count = (int)strtol(arguments[2], NULL, 10);
    run_shape(arguments[1]);
    return 0;
}

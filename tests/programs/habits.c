/* What whole programs get up to: `habits SHAPE`. */
#include "program.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_int flag;
static volatile int total;

THREAD(add_unlocked) {
    total = total + 1;
}

SHAPE(lose_an_update) {
    start(add_unlocked);
    start(add_unlocked);
    join_all();
    printf("the total is %d\n", total);
    assert(total == 2);
}

THREAD(set_flag) {
    flag = 1;
}

SHAPE(exit_badly_if_overtaken) {
    start(set_flag);
    exit(flag ? 7 : 0);
}

THREAD(signal_without_lock) {
    flag = 1;
    pthread_cond_signal(&changed);
}

SHAPE(miss_a_signal) {
    start(signal_without_lock);
    pthread_mutex_lock(&mutex);
    while (!flag) pthread_cond_wait(&changed, &mutex);
    pthread_mutex_unlock(&mutex);
}

THREAD(signal_with_lock) {
    LOCKED(&mutex, signal_without_lock(NULL));
}

SHAPE(trust_a_wakeup) {
    pthread_mutex_lock(&mutex);
    start(signal_with_lock);
    pthread_cond_wait(&changed, &mutex);
    assert(flag);
    pthread_mutex_unlock(&mutex);
}

SHAPE(join_twice) {
    start(set_flag);
    pthread_join(started[0], NULL);
}

__attribute__((no_sanitize("thread"))) static void count_unseen(long to) {
    for (volatile long i = 0; i != to; i = i + 1) {
    }
}

SHAPE(hang_or_fail_slowly) {
    start(set_flag);
    bool overtaken = flag;
    join_all();
    if (!overtaken) count_unseen(-1);
    count_unseen(20000000);
    abort();
}

SHAPE(hang_or_be_slow) {
    start(set_flag);
    long turns = flag ? -1 : 20000000;
    join_all();
    count_unseen(turns);
}

SHAPE(copy_past_the_end) {
    static unsigned char copy[64];
    static volatile size_t size = 40;
    char *volatile bytes = calloc(16, 1);
    memcpy(copy, bytes, size);
    total = copy[total];
    free(bytes);
}

SHAPE(write_past_the_end) {
    volatile int *volatile slots = calloc(4, sizeof *slots);
    slots[4] = 1;
    free((void *)slots);
}

SHAPE(use_all_of_a_grown_block) {
    volatile char *bytes = malloc(1);
    for (size_t size = 1; size < 70; size++) {
        bytes = realloc((void *)bytes, size);
        assert(bytes);
        bytes[size - 1] = 1;
    }
    free((void *)bytes);
}

SHAPE(destroy_before_the_signal) {
    start(signal_without_lock);
    while (!flag) {
    }
    pthread_cond_destroy(&changed);
}

SHAPE(destroy_before_the_join) {
    start(signal_with_lock);
    pthread_mutex_destroy(&mutex);
}

SHAPE(forget_to_initialise) {
    sem_t *unready = malloc(sizeof *unready);
    sem_post(unready);
    free(unready);
}

SHAPE(unlock_twice) {
    LOCKED(&mutex, pthread_mutex_unlock(&mutex));
}

SHAPE(count_for_ever) {
    for (;;) LOCKED(&mutex, total = total + 1);
}

SHAPE(measure_freed_text) {
    char *volatile text = strdup("text");
    free(text);
    total = (int)strlen(text);
}

static int *_Atomic shared;

THREAD(take_and_free) {
    free(atomic_exchange(&shared, NULL));
}

SHAPE(use_what_another_frees) {
    shared = calloc(1, sizeof(atomic_int));
    start(take_and_free);
    atomic_int *seen = (atomic_int *)shared;
    if (seen) (*seen)++;
}

THREAD(sleep_then_set) {
    sleep(600);
    flag = 1;
}

SHAPE(spin_on_a_sleeper) {
    start(sleep_then_set);
    while (!flag) {
    }
}

SHAPE(spin_for_ever) {
    start(add_unlocked);
    while (!flag) {
    }
}

SHAPE(poll_for_ever) {
    while (!flag) usleep(1000);
}

THREAD(tick_for_ever) {
    for (;;) usleep(1000);
}

THREAD(count_ticks) {
    for (;; total = total + 1) sleep(1);
}

SHAPE(deadlock_beside_a_ticker) {
    start(tick_for_ever);
    LOCKED(&mutex, pthread_mutex_lock(&mutex));
}

SHAPE(wait_beside_a_ticker) {
    start(count_ticks);
    pthread_mutex_lock(&mutex);
    while (!flag) pthread_cond_wait(&changed, &mutex);
}

THREAD(count_a_lot) {
    for (int i = 0; i < 20000; i++) LOCKED(&mutex, total = total + 1);
}

SHAPE(work_at_length) {
    start(count_a_lot);
    start(count_a_lot);
    join_all();
    assert(total == 40000);
}

THREAD(compute_then_signal) {
    for (int i = 0; i < 2000000; i++) total = total + 1;
    signal_with_lock(NULL);
}

SHAPE(work_within_a_timeout) {
    const struct timespec deadline = {time(NULL) + 5, 0};
    start(compute_then_signal);
    pthread_mutex_lock(&mutex);
    while (!flag) assert(!pthread_cond_timedwait(&changed, &mutex, &deadline));
    pthread_mutex_unlock(&mutex);
}

SHAPE(expect_a_nap_to_outlast_work) {
    start(set_flag);
    usleep(100);
    assert(flag);
}

static atomic_int turns_taken;

THREAD(take_three_turns) {
    for (int i = 0; i < 3; i++) total = total | 1 << turns_taken++;
}

/* Appends a character that says which turns the other thread had. */
SHAPE(log_an_interleaving) {
    start(take_three_turns);
    for (int i = 0; i < 3; i++) turns_taken++;
    join_all();
    FILE *log = fopen("interleavings", "a");
    fputc('0' + total, log);
    fclose(log);
}

SHAPE(start_many_in_turn) {
    for (int i = 0; i < 500; i++) {
        start(add_unlocked);
        join_all();
    }
    assert(total == 500);
}

THREAD(do_nothing) {}

SHAPE(start_thousands) {
    static pthread_t threads[3000];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 3000; i++) pthread_create(&threads[i], NULL, do_nothing, NULL);
        for (int i = 0; i < 3000; i++) pthread_join(threads[i], NULL);
    }
}

SHAPE(change_the_environment) {
    assert(!getenv("HABIT") && !getenv("RUST_BACKTRACE") && getenv("PATH"));
    assert(!setenv("HABIT", "one", 1) && !setenv("HABIT", "two", 0) && !unsetenv("PATH"));
    assert(!strcmp(getenv("HABIT"), "one") && !getenv("PATH"));
}

SHAPE(open_a_socket) {
    total = socket(AF_UNIX, SOCK_STREAM, 0);
}

static sem_t wanted, served;
static pthread_t server;

THREAD(serve) {
    sem_wait(&wanted);
    sem_post(&served);
}

__attribute__((constructor)) static void start_server(void) {
    pthread_create(&server, NULL, serve, NULL);
}

SHAPE(use_a_thread_from_a_constructor) {
    sem_post(&wanted);
    sem_wait(&served);
    pthread_join(server, NULL);
}

SHAPE(leave_before_the_others) {
    sem_post(&wanted);
    pthread_exit(NULL);
}

int main(int count, char **arguments) {
    assert(count == 2);
    run_shape(arguments[1]);
    join_all();
    return 0;
}

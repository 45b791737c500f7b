/* One thread hands plain data to another: `orders SHAPE`. Names that begin with `racy` leave the
 * two unordered, and the rest are right. */
#include "program.h"

#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>

static int data;
static atomic_int flag;
static memory_order storing, loading;
static bool fences_before, fences_after;

THREAD(publish) {
    data = 1;
    if (fences_before) atomic_thread_fence(memory_order_release);
    if (storing == memory_order_release)
        atomic_store_explicit(&flag, 1, memory_order_release);
    else
        atomic_store_explicit(&flag, 1, memory_order_relaxed);
}

static int load_flag(void) {
    return loading == memory_order_acquire ? atomic_load_explicit(&flag, memory_order_acquire)
                                           : atomic_load_explicit(&flag, memory_order_relaxed);
}

static void pass_message(memory_order store, memory_order load, int awaited) {
    storing = store;
    loading = load;
    start(publish);
    while (load_flag() != awaited) {
    }
    if (fences_after) atomic_thread_fence(memory_order_acquire);
    assert(data == 1);
}

SHAPE(release_and_acquire) {
    pass_message(memory_order_release, memory_order_acquire, 1);
}

SHAPE(racy_relaxed_store) {
    pass_message(memory_order_relaxed, memory_order_acquire, 1);
}

SHAPE(racy_relaxed_load) {
    pass_message(memory_order_release, memory_order_relaxed, 1);
}

SHAPE(two_fences) {
    fences_before = fences_after = true;
    pass_message(memory_order_relaxed, memory_order_relaxed, 1);
}

SHAPE(racy_one_fence) {
    fences_before = true;
    pass_message(memory_order_relaxed, memory_order_relaxed, 1);
}

THREAD(add_relaxed) {
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) sched_yield();
    atomic_fetch_add_explicit(&flag, 1, memory_order_relaxed);
}

THREAD(store_anew) {
    while (!atomic_load_explicit(&flag, memory_order_relaxed)) sched_yield();
    atomic_store_explicit(&flag, 2, memory_order_release);
}

SHAPE(release_sequence) {
    start(add_relaxed);
    pass_message(memory_order_release, memory_order_acquire, 2);
}

SHAPE(racy_broken_sequence) {
    storing = memory_order_release;
    start(store_anew);
    start(publish);
    while (atomic_load_explicit(&flag, memory_order_relaxed) != 2) {
    }
    assert(flag == 2 && data == 1);
}

static int *counted;

THREAD(use_and_unref) {
    assert(*counted == 0);
    if (storing == memory_order_acq_rel ? atomic_fetch_add_explicit(&flag, 1, memory_order_acq_rel)
                                        : atomic_fetch_add_explicit(&flag, 1, memory_order_relaxed))
        free(counted);
}

static void share_counted(memory_order order) {
    storing = order;
    counted = calloc(1, sizeof *counted);
    start(use_and_unref);
    start(use_and_unref);
}

SHAPE(reference_count) {
    share_counted(memory_order_acq_rel);
}

SHAPE(racy_reference_count) {
    share_counted(memory_order_relaxed);
}

static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

THREAD(write_as_reader) {
    pthread_rwlock_rdlock(&table);
    data++;
    pthread_rwlock_unlock(&table);
}

SHAPE(racy_readers_lock) {
    start(write_as_reader);
    start(write_as_reader);
}

static char neighbours[64];
static size_t overlap;

THREAD(fill_front) {
    memset(neighbours, 1, 29 + overlap);
}

THREAD(fill_back) {
    neighbours[29] = 2;
}

SHAPE(neighbouring_bytes) {
    start(fill_front);
    start(fill_back);
}

SHAPE(racy_memset) {
    overlap = 1;
    neighbouring_bytes();
}

static char label[16] = "first";
static const char *volatile other_label = "fine";
static volatile int label_start, order_of_labels;

THREAD(print_label) {
    snprintf(label + label_start, sizeof label - (size_t)label_start, "%d", label_start);
}

THREAD(compare_label) {
    order_of_labels = strcmp(label, other_label);
}

SHAPE(racy_text) {
    start(print_label);
    start(compare_label);
}

SHAPE(text_past_the_difference) {
    label_start = 3;
    racy_text();
}

__attribute__((noinline)) static void write_here(void) {
    label_start = 1;
}

THREAD(write_from_afar) {
    write_here();
}

SHAPE(racy_deep_down) {
    start(write_from_afar);
    write_here();
}

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t *finished;
static bool is_finished, signals_late;

THREAD(finish) {
    pthread_cond_t *to_signal = finished;
    LOCKED(&guard, (is_finished = true, signals_late || pthread_cond_signal(to_signal)));
    if (signals_late) pthread_cond_signal(to_signal);
}

SHAPE(condition_on_a_stack) {
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    finished = &condition;
    start(finish);
    pthread_mutex_lock(&guard);
    while (!is_finished) pthread_cond_wait(&condition, &guard);
    pthread_mutex_unlock(&guard);
    pthread_cond_destroy(&condition);
    explicit_bzero(&condition, sizeof condition); /* As the next call might. */
    finished = NULL;
    join_all();
}

SHAPE(racy_condition_on_a_stack) {
    signals_late = true;
    condition_on_a_stack();
}

static sem_t posted;
static int counter;

THREAD(post_then_write) {
    data = 1;
    sem_post(&posted);
    neighbours[0] = 1;
    eventfd_write(counter, 1);
}

SHAPE(semaphore_and_descriptor) {
    eventfd_t count = 0;
    counter = eventfd(0, 0);
    start(post_then_write);
    sem_wait(&posted);
    assert(data == 1);
    eventfd_read(counter, &count);
    assert(neighbours[0] == 1);
}

THREAD(churn) {
    for (int i = 0; i < 300; i++) {
        volatile char *block = malloc(8000);
        block[0] = 1;
        free((char *)block);
    }
}

SHAPE(reused_memory) {
    start(churn);
    start(churn);
}

int main(int count, char **arguments) {
    assert(count == 2);
    run_shape(arguments[1]);
    join_all();
    return 0;
}

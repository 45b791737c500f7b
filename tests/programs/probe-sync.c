#include "probe.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static void on_other_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, function, argument);
    pthread_join(thread, NULL);
}

static void *meet_held_mutex(void *mutex) {
    SHOW(pthread_mutex_trylock(mutex));
    SHOW(pthread_mutex_timedlock(mutex, soon(CLOCK_REALTIME)));
    SHOW(pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)));
    SHOW(pthread_mutex_timedlock(mutex, &bad_time));
    return NULL;
}

static void *unlock_as_stranger(void *mutex) {
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    SHOW(pthread_mutex_unlock(mutex));
    SHOW(pthread_cond_wait(&condition, mutex));
    return NULL;
}

static void probe_mutex(int type) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutex_t mutex;
    SHOW(pthread_mutex_init(&mutex, &attributes));
    SHOW(pthread_mutex_timedlock(&mutex, &bad_time));
    SHOW(pthread_mutex_destroy(&mutex));
    on_other_thread(meet_held_mutex, &mutex);
    SHOW(pthread_mutex_trylock(&mutex));
    SHOW(pthread_mutex_timedlock(&mutex, soon(CLOCK_REALTIME)));
    if (type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK) {
        on_other_thread(unlock_as_stranger, &mutex);
        for (int i = 0; i < 3; i++) SHOW(pthread_mutex_unlock(&mutex));
    }
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_destroy(&mutex));
}

static void probe_condition(void) {
    static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_t condition;
    SHOW(pthread_cond_init(&condition, &attributes));
    SHOW(pthread_cond_signal(&condition));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_cond_timedwait(&condition, &mutex, &bad_time));
    int error = 0;
    while (!error) error = pthread_cond_timedwait(&condition, &mutex, soon(CLOCK_MONOTONIC));
    SHOW(error);
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_cond_destroy(&condition));
}

static void *meet_rwlock(void *lock) {
    SHOW(pthread_rwlock_trywrlock(lock));
    SHOW(pthread_rwlock_timedwrlock(lock, soon(CLOCK_REALTIME)));
    SHOW(pthread_rwlock_timedrdlock(lock, &bad_time));
    SHOW(pthread_rwlock_timedrdlock(lock, soon(CLOCK_REALTIME)) || pthread_rwlock_unlock(lock));
    return NULL;
}

static void probe_other_locks(void) {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    SHOW(pthread_rwlock_rdlock(&lock));
    SHOW(pthread_rwlock_tryrdlock(&lock));
    on_other_thread(meet_rwlock, &lock);
    SHOW(pthread_rwlock_unlock(&lock) + pthread_rwlock_unlock(&lock));
    SHOW(pthread_rwlock_wrlock(&lock));
    SHOW(pthread_rwlock_wrlock(&lock));
    SHOW(pthread_rwlock_rdlock(&lock));
    SHOW(pthread_rwlock_tryrdlock(&lock));
    on_other_thread(meet_rwlock, &lock);
    SHOW(pthread_rwlock_unlock(&lock));

    pthread_spinlock_t spin = 0;
    SHOW(pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE));
    SHOW(pthread_spin_lock(&spin));
    SHOW(pthread_spin_trylock(&spin));
    SHOW(pthread_spin_unlock(&spin));
    SHOW(pthread_spin_trylock(&spin));
}

static void probe_semaphore(void) {
    sem_t semaphore;
    int value = 0;
    TRY(sem_init(&semaphore, 0, UINT32_MAX));
    TRY(sem_init(&semaphore, 0, 1));
    TRY(sem_wait(&semaphore));
    TRY(sem_trywait(&semaphore));
    TRY(sem_timedwait(&semaphore, soon(CLOCK_REALTIME)));
    TRY(sem_timedwait(&semaphore, &bad_time));
    TRY(sem_clockwait(&semaphore, CLOCK_BOOTTIME, soon(CLOCK_BOOTTIME)));
    TRY(sem_post(&semaphore) + sem_post(&semaphore));
    TRY(sem_getvalue(&semaphore, &value));
    SHOW(value);
    TRY(sem_init(&semaphore, 0, INT32_MAX));
    TRY(sem_post(&semaphore));
}

static _Atomic int serial_count;

static void *cross_barrier(void *barrier) {
    for (int i = 0; i < 5; i++) serial_count += pthread_barrier_wait(barrier) != 0;
    return NULL;
}

static void probe_barrier(void) {
    pthread_barrier_t barrier;
    SHOW(pthread_barrier_init(&barrier, NULL, 0));
    SHOW(pthread_barrier_init(&barrier, NULL, 3));
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, cross_barrier, &barrier);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    SHOW(serial_count);
}

static void probe_futex(void) {
    uint32_t word = 1;
    TRY(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL));
    TRY(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, &bad_time));
    TRY(syscall(SYS_futex, (char *)&word + 1, FUTEX_WAKE, 1));
    TRY(syscall(SYS_futex, &word, FUTEX_WAKE, 1));
    TRY(syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, 1, NULL, NULL, 0));
    TRY(syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE, 1, 1L, &word, 2));
    while (!syscall(SYS_futex, &word, FUTEX_WAIT, 1, &(struct timespec){0, 1000})) {
    }
    SHOW(errno);
    while (!syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, 1, soon(CLOCK_MONOTONIC), NULL, -1)) {
    }
    SHOW(errno);
}

int main(void) {
    for (int type = PTHREAD_MUTEX_NORMAL; type <= PTHREAD_MUTEX_ADAPTIVE_NP; type++)
        probe_mutex(type);
    probe_condition();
    probe_other_locks();
    probe_semaphore();
    probe_barrier();
    probe_futex();
    return 0;
}

/* W3: three threads, each ten times locking, adding, unlocking and adding atomically.
 *
 * Given a file, each run appends a hash of the values that the threads saw, which tells apart the
 * schedules that order some two conflicting operations differently. The peers do the same. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { THREADS = 3, ROUNDS = 10 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t guarded;
static _Atomic uint64_t counter;

static uint64_t mix(uint64_t seen, uint64_t value) {
    return (seen ^ seen >> 29 ^ value) * 0x9e3779b97f4a7c15;
}

static void *work(void *unused) {
    (void)unused;
    uint64_t seen = 1;
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        seen = mix(seen, guarded++);
        pthread_mutex_unlock(&mutex);
        seen = mix(seen, counter++);
    }
    return (void *)seen;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    uint64_t seen = 1;
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        seen = mix(seen, (uint64_t)result);
    }
    assert(guarded == THREADS * ROUNDS && counter == THREADS * ROUNDS);
    if (count < 2) return 0;
    FILE *file = fopen(arguments[1], "a");
    return !file || fprintf(file, "%lx\n", seen) < 0 || fclose(file);
}

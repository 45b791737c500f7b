#include "probe.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

enum { MANY = 200 };

static _Thread_local int local = 5;
static _Thread_local int near_local __attribute__((tls_model("initial-exec"))) = 7;
static pthread_key_t key;
static pthread_barrier_t together;

static void *use_locals(void *argument) {
    int own = (int)(intptr_t)argument;
    local += own;
    near_local += own;
    errno = own;
    pthread_barrier_wait(&together);
    return (void *)(intptr_t)(local == 5 + own && near_local == 7 + own && errno == own);
}

static void probe_locals(void) {
    pthread_t threads[MANY];
    pthread_barrier_init(&together, NULL, MANY);
    for (intptr_t i = 0; i < MANY; i++) pthread_create(&threads[i], NULL, use_locals, (void *)i);
    intptr_t intact = 0;
    for (int i = 0; i < MANY; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        intact += (intptr_t)result;
    }
    SHOW(intact);
    SHOW(local + near_local);
}

static void destroy_and_set_again(void *value) {
    SHOW((intptr_t)value);
    SHOW(pthread_getspecific(key) == NULL);
    pthread_setspecific(key, (char *)value + 1);
}

static void say(void *text) {
    puts(text);
}

static void *exit_early(void *argument) {
    pthread_setspecific(key, argument);
    pthread_cleanup_push(say, "outer cleanup");
    pthread_cleanup_push(say, "never said");
    pthread_cleanup_pop(0);
    pthread_cleanup_push(say, "inner cleanup");
    pthread_exit(argument);
    pthread_cleanup_pop(0);
    pthread_cleanup_pop(0);
    return NULL;
}

static void *wait_for(void *semaphore) {
    sem_wait(semaphore);
    return NULL;
}

static void probe_ending(void) {
    pthread_t thread;
    void *result = NULL;
    SHOW(pthread_key_create(&key, destroy_and_set_again));
    pthread_create(&thread, NULL, exit_early, (void *)40);
    SHOW(pthread_join(thread, &result));
    SHOW((intptr_t)result);
    SHOW(pthread_key_delete(key));
    SHOW(pthread_key_delete(key));
    SHOW(pthread_setspecific(key, &key));
    SHOW(pthread_join(pthread_self(), NULL));

    static sem_t never;
    sem_init(&never, 0, 0);
    pthread_create(&thread, NULL, wait_for, &never);
    SHOW(pthread_tryjoin_np(thread, NULL));
    SHOW(pthread_timedjoin_np(thread, NULL, soon(CLOCK_REALTIME)));
    SHOW(pthread_setname_np(thread, "a name that is far too long"));
    SHOW(pthread_detach(thread));
    SHOW(pthread_detach(thread));
    SHOW(pthread_join(thread, NULL));
}

static mtx_t mutex;
static cnd_t changed;
static int stage;

static void say_once(void) {
    puts("once");
}

static int advance(void *unused) {
    (void)unused;
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, say_once);
    mtx_lock(&mutex);
    stage++;
    cnd_broadcast(&changed);
    mtx_unlock(&mutex);
    return -3;
}

static void probe_c11(void) {
    SHOW(mtx_init(&mutex, mtx_timed));
    SHOW(cnd_init(&changed));
    SHOW(mtx_lock(&mutex));
    SHOW(mtx_trylock(&mutex));
    SHOW(mtx_timedlock(&mutex, soon(CLOCK_REALTIME)));
    thrd_t threads[2];
    for (int i = 0; i < 2; i++) thrd_create(&threads[i], advance, NULL);
    while (stage < 2) cnd_wait(&changed, &mutex);
    SHOW(mtx_unlock(&mutex));
    for (int i = 0; i < 2; i++) {
        int result = 0;
        SHOW(thrd_join(threads[i], &result));
        SHOW(result);
    }
    SHOW(thrd_sleep(&bad_time, NULL));
}

static volatile sig_atomic_t caught;

static void catch (int number) {
    caught = number;
}

/* NOLINTBEGIN(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp): they must be predictable.
 */
static void probe_the_rest(void) {
    SHOW(rand());
    srand(42);
    SHOW(rand());
    SHOW(random());
    SHOW(lrand48());
    srand48(42);
    SHOW(drand48() * 1e9);

    struct timespec time;
    TRY(clock_gettime(99, &time));
    TRY(nanosleep(&bad_time, NULL));
    SHOW(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, soon(CLOCK_MONOTONIC), NULL));
    SHOW(signal(SIGUSR1, catch) == SIG_DFL);
    TRY(raise(SIGUSR1));
    SHOW(caught);
    TRY(sigaction(SIGKILL, &(struct sigaction){0}, NULL));
    SHOW(dlsym(RTLD_DEFAULT, "pthread_self") == (void *)pthread_self);

    void *block = NULL;
    SHOW(posix_memalign(&block, 256, 10) + (int)((uintptr_t)block % 256));
    free(block);
}
/* NOLINTEND(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp) */

int main(void) {
    probe_locals();
    probe_ending();
    probe_c11();
    probe_the_rest();
    return 0;
}
